package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptName;
import dev.turnlog.transcript.Workplace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Codex home. A rollout's name has its thread's id. A revert takes a thread back to an earlier point by starting a new file, whose
 * name has a second id after that.
 */
public final class CodexLayout implements Layout {
    public static final String TITLES = "session_index.jsonl";

    private static final String SESSIONS = "sessions";
    private static final String ARCHIVE = "archived_sessions";
    private static final String UUID_FORM = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
    private static final Pattern IDS = Pattern.compile("-(" + UUID_FORM + ")(?:_(" + UUID_FORM + "))?\\.jsonl$");
    private static final Pattern DATED = Pattern.compile("rollout-(\\d{4})-(\\d\\d)-(\\d\\d)T[\\w.-]{1,200}\\.jsonl");

    private static final Map<String, ListFile> LISTS = Map.of(
            TITLES,
            new ListFile(SourceFile.Kind.TITLES, "id", "updated_at", "thread_name"),
            "history.jsonl",
            new ListFile(SourceFile.Kind.PROMPTS, "session_id", "ts", "text"));

    @Override
    public DefaultHome defaultHome() {
        return new DefaultHome("CODEX_HOME", ".codex");
    }

    @Override
    public List<String> folders() {
        return List.of(SESSIONS, ARCHIVE);
    }

    @Override
    public boolean isTranscript(Path file) {
        String name = TranscriptName.plainNameOf(file);
        return name.startsWith("rollout-") && name.endsWith(".jsonl");
    }

    @Override
    public Workplace workplaceIn(JsonParser line) throws IOException {
        return Workplaces.in(line);
    }

    @Override
    public TranscriptName nameOf(Path file) {
        String plain = TranscriptName.plainNameOf(file);
        Matcher ids = IDS.matcher(plain);
        return ids.find()
                ? new TranscriptName(plain, requireNonNullElse(ids.group(2), ids.group(1)), ids.group(1))
                : new TranscriptName(plain, plain, null);
    }

    static boolean isRevert(TranscriptName name) {
        return name.threadId() != null && name.plainName().endsWith("_" + name.fileId() + ".jsonl");
    }

    @Override
    public boolean isArchived(Path home, Path file) {
        return file.startsWith(home.resolve(ARCHIVE));
    }

    @Override
    public Optional<Path> placeOf(String fileName) {
        Matcher date = DATED.matcher(fileName);
        return date.matches()
                ? Optional.of(Path.of(SESSIONS, date.group(1), date.group(2), date.group(3), fileName))
                : Optional.empty();
    }

    @Override
    public Planner planner(Catalog files) {
        return new RolloutPlanner(files);
    }

    @Override
    public Map<String, ListFile> lists() {
        return LISTS;
    }
}
