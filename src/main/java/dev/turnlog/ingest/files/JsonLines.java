package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Title;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.Lines;
import dev.turnlog.transcript.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the small JSON Lines files in a home: its list of the threads' names, and that of the prompts that the user typed. */
public final class JsonLines {
    private static final int LINE_BYTES = 16 << 20;

    private JsonLines() {}

    public interface Visitor {
        /** Throws {@link Json.Refused} for an entry that it cannot use. */
        void entry(JsonNode entry, long start);
    }

    /**
     * Reads the entries from a byte offset on. A bad line becomes a dead letter, unless it has no line feed yet and so
     * may still be being written.
     */
    public static void read(Path file, long from, String host, Visitor visitor, Consumer<DeadLetter> refused)
            throws IOException {
        try (InputStream in = SourceFile.open(file)) {
            in.skipNBytes(from);
            Lines.read(in, LINE_BYTES, (line, start, end, ended) -> {
                try {
                    parse(line).ifPresent(entry -> visitor.entry(entry, from + start));
                } catch (IOException | Json.Refused e) {
                    if (ended) {
                        ByteBuffer kept =
                                line == null || line.length > DeadLetter.KEPT_BYTES ? null : ByteBuffer.wrap(line);
                        refused.accept(new DeadLetter(
                                null, null, host, file.toString(), from + start, end - start, Json.cause(e), kept));
                    }
                }
                return true;
            });
        }
    }

    private static Optional<JsonNode> parse(byte @Nullable [] line) throws IOException {
        if (line == null) {
            throw new Json.Refused("the line is longer than " + LINE_BYTES + " bytes");
        }
        try (JsonParser parser = Json.FACTORY.createParser(line)) {
            return parser.nextToken() == null ? Optional.empty() : Optional.of(Json.read(parser, Json.Shape.WHOLE));
        }
    }

    public static String threadId(JsonNode entry, String field) {
        String id = Json.name(entry, field);
        if (id == null || !Limits.isThreadId(id)) {
            throw new Json.Refused(field + " is not a thread id");
        }
        return id;
    }

    /**
     * Returns the last name that a list gives to each thread, masked. Its ordinal starts after the
     * rules' edition, so that it replaces the same name under older rules.
     */
    public static Collection<Title> titles(SourceFile list, String host, Masker masker, Consumer<DeadLetter> refused)
            throws IOException {

        Layout.ListFile fields = list.listFields();
        String source = Hashes.uuid(host, list.shownPath());
        var titles = new LinkedHashMap<String, Title>();
        read(
                list.path(),
                0,
                host,
                (entry, start) -> {
                    String threadId = threadId(entry, fields.threadField());
                    Title before = titles.get(threadId);
                    titles.put(
                            threadId,
                            new Title(
                                    threadId,
                                    source,
                                    before == null ? 1 + masker.edition() : before.ordinal() + 1,
                                    Json.name(entry, fields.timeField()),
                                    masker.maskText(
                                            requireNonNullElse(Json.path(entry, fields.textField()), ""),
                                            Masker.Listener.NONE)));
                },
                letter -> refused.accept(letter.at(list.shownPath())));
        return titles.values();
    }
}
