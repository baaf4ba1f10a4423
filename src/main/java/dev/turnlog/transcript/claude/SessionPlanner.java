package dev.turnlog.transcript.claude;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turnlog.records.Ancestry;
import dev.turnlog.records.Generation;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.Lineage;
import dev.turnlog.transcript.Lines;
import dev.turnlog.transcript.ParsedLine;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Finds a transcript's thread, and settles what its lines do not say: a sub-agent's parent, and a fork that marks nothing. */
final class SessionPlanner implements Layout.Planner {

    private static final int META_BYTES = 1 << 20;

    private final Catalog catalog;
    private final Map<TranscriptFile, Optional<Start>> starts = new WeakHashMap<>();

    /** What a file's first conversation line says. */
    private record Start(
            @Nullable String lineId,
            @Nullable String session,
            @Nullable String agentId) {}

    SessionPlanner(Catalog catalog) {
        this.catalog = catalog;
    }

    /**
     * Gives the visitor each readable line with its offset, until the visitor returns false. Returns whether an
     * unreadable line was passed over.
     */
    static boolean read(TranscriptFile file, BiPredicate<ClaudeLine, Long> visitor) throws IOException {
        boolean[] passedOver = {false};
        try (InputStream in = file.open()) {
            Lines.read(in, TranscriptFile.HELD_BYTES, (bytes, start, end, ended) -> {
                ParsedLine<ClaudeLine> line = bytes == null
                        ? ParsedLine.of(file.open(start, end), ClaudeLine::readWithoutTexts)
                        : ParsedLine.of(bytes, 0, bytes.length, ClaudeLine::read);
                passedOver[0] |= ended && line.value() == null && !line.isBlank();
                return line.value() == null || visitor.test(line.value(), start);
            });
        }
        return passedOver[0];
    }

    /** It is empty while the file has no turn. One with damaged lines may have had one, and is shipped so that they are counted. */
    private Optional<Start> startOf(TranscriptFile file) throws IOException {
        Optional<Start> known = starts.get(file);
        if (known == null) {
            var first = new ArrayList<Start>(1);
            boolean[] hasTurn = {false};
            boolean isDamaged = read(file, (line, offset) -> {
                if (first.isEmpty() && line.id() != null) {
                    first.add(new Start(line.id(), line.word("sessionId"), line.word("agentId")));
                }
                hasTurn[0] = Said.beginsTurn(line);
                return !hasTurn[0];
            });
            if (isDamaged && !hasTurn[0] && first.isEmpty()) {
                throw new RefusedFile("not a Claude Code transcript: it has no line of a conversation in UTF-8");
            }
            known = hasTurn[0] || isDamaged
                    ? Optional.of(first.isEmpty() ? new Start(null, null, null) : first.get(0))
                    : Optional.empty();
            starts.put(file, known);
        }
        return known;
    }

    @Override
    public Optional<Lineage> lineageOf(TranscriptFile file) throws IOException {
        Start start = startOf(file).orElse(null);
        if (start == null) {
            return Optional.empty();
        }
        String name = file.name().plainName();
        boolean isSubAgent = name.startsWith(ClaudeLayout.AGENT_FILE);
        String threadId = isSubAgent && start.session() != null
                ? start.session() + ":" + requireNonNullElse(start.agentId(), ClaudeLayout.agentIdIn(name))
                : file.name().threadId() != null ? file.name().threadId() : start.session();
        if (threadId == null || !Limits.isThreadId(threadId)) {
            throw new RefusedFile(
                    "not a Claude Code transcript: neither its name nor its first line has a session's id");
        }
        var awaited = new ArrayList<String>();
        List<TranscriptFile> namesakes =
                isSubAgent || file.name().threadId() == null ? List.of() : namesakes(file, start);
        Ancestry ancestry = isSubAgent
                ? ofSubAgent(file, threadId, awaited)
                : UnmarkedForks.ancestry(file, threadId, namesakes, awaited);
        var generation = new Generation(threadId, ClaudeLayout.storedName(file), false, false, ancestry, "", "");
        return Optional.of(new Lineage(
                threadId,
                generation,
                Collections.nCopies(ancestry.segments().size(), file),
                List.copyOf(awaited),
                namesakes.stream().map(other -> other.name().fileId()).toList()));
    }

    private static Ancestry ofSubAgent(TranscriptFile file, String threadId, List<String> awaited) throws IOException {
        Path meta = file.found()
                .path()
                .resolveSibling(file.name().plainName().replaceFirst("\\.jsonl$", ClaudeLayout.META));
        JsonNode fields;
        try (InputStream in = SourceFile.open(meta)) {
            fields = Json.objectIn(new String(in.readNBytes(META_BYTES), UTF_8));
        } catch (NoSuchFileException earlyVersion) {
            fields = MissingNode.getInstance();
        }
        if (fields.isMissingNode()
                && file.name().threadId() != null
                && file.found().size() < META_BYTES) {
            // It may be written a moment later, so it is looked for again while the transcript is young.
            awaited.add(file.name().fileId());
        }
        String parent = threadId.substring(0, threadId.indexOf(':') + 1)
                + fields.path("parentAgentId").asText("");
        return parent.endsWith(":") || parent.equals(threadId) || !Limits.isThreadId(parent)
                ? Ancestry.NONE
                : Ancestry.naming(parent, 0);
    }

    /** The other sessions in a file's folder that open with the same line, in the order of their ids. */
    private List<TranscriptFile> namesakes(TranscriptFile file, Start start) {
        var found = new TreeMap<String, TranscriptFile>();
        for (TranscriptFile other : catalog.beside(file)) {
            String id = other.name().threadId();
            try {
                if (id != null
                        && start.lineId() != null
                        && !id.equals(file.name().threadId())
                        && startOf(other)
                                .filter(its -> Objects.equals(start.lineId(), its.lineId()))
                                .isPresent()) {
                    found.put(id, other);
                }
            } catch (IOException unusable) {
                // That is reported when the file itself is shipped.
            }
        }
        return List.copyOf(found.values());
    }
}
