package dev.turnlog.ingest.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.ingest.files.Found;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Prompt;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ships {@code history.jsonl}. Codex trims it from the front, so an entry is known by what it says and not where. */
final class Prompts {
    private final Dock dock;
    private final Supplier<Map<String, String>> storedMarks;
    private final Map<Path, Mark> marks = new HashMap<>();
    private @Nullable Map<String, String> stored;

    /** The last entry shipped, and where the entries of its second began. */
    private record Mark(String id, long from) {}

    private record PromptEntry(Mark mark, String threadId, long seconds, String text) {}

    Prompts(Dock dock, Supplier<Map<String, String>> storedMarks) {
        this.dock = dock;
        this.storedMarks = storedMarks;
    }

    void ship(Found found) throws IOException {
        Path file = found.path();
        String key = "prompts/" + Hashes.uuid(dock.host, file.toString());
        stored = stored == null ? storedMarks.get() : stored;
        Mark before = marks.getOrDefault(file, new Mark(stored.getOrDefault(key, ""), 0));
        Mark mark = before.from() < found.size() ? find(file, before) : null;
        if (mark == null && before.from() > 0) {
            mark = find(file, new Mark(before.id(), 0));
        }
        String lastShipped = mark == null ? null : mark.id();
        var isNew = new AtomicBoolean(mark == null);
        read(file, mark == null ? 0 : mark.from(), dock::deadLetter, entry -> {
            if (isNew.get()) {
                send(entry);
            }
            isNew.compareAndSet(false, entry.mark().id().equals(lastShipped));
            marks.put(file, entry.mark());
        });
        Mark after = marks.getOrDefault(file, before);
        if (!after.id().equals(before.id())) {
            dock.courier.flush();
            dock.courier.post(Topic.HOSTS, key, new HostRecord.PromptMark(after.id()));
        }
    }

    private @Nullable Mark find(Path file, Mark wanted) throws IOException {
        var found = new AtomicReference<@Nullable Mark>();
        read(file, wanted.from(), letter -> {}, entry -> {
            if (entry.mark().id().equals(wanted.id())) {
                found.compareAndSet(null, entry.mark());
            }
        });
        return found.get();
    }

    private void read(Path file, long from, Consumer<DeadLetter> refused, Consumer<PromptEntry> visitor)
            throws IOException {
        JsonLines.read(
                file,
                from,
                dock.host,
                new JsonLines.Visitor() {
                    private final Map<String, Integer> repeats = new HashMap<>();
                    private long second = Long.MIN_VALUE;
                    private long secondStart;

                    @Override
                    public void entry(JsonNode entry, long start) {
                        String threadId = JsonLines.threadId(entry, "session_id");
                        if (!entry.path("text").isTextual() || !entry.path("ts").isNumber()) {
                            throw new Json.Refused("an entry needs a text and a ts");
                        }
                        if (entry.path("ts").asLong() != second) {
                            second = entry.path("ts").asLong();
                            secondStart = start;
                            repeats.clear();
                        }
                        String text = entry.path("text").asText();
                        String hash = Hashes.uuid(threadId, Long.toString(second), text);
                        var mark = new Mark(hash + "-" + repeats.merge(hash, 1, Integer::sum), secondStart);
                        visitor.accept(new PromptEntry(mark, threadId, second, text));
                    }
                },
                refused);
    }

    private void send(PromptEntry entry) {
        if (dock.skips(entry.threadId())) {
            return;
        }
        byte[] text = entry.text().getBytes(UTF_8);
        int count = text.length / Limits.CHUNK_BYTES + 1;
        for (int index = 0; index < count; index++) {
            int from = index * Limits.CHUNK_BYTES;
            var prompt = new Prompt(
                    entry.mark().id(),
                    entry.threadId(),
                    entry.seconds(),
                    dock.host,
                    index,
                    count,
                    ByteBuffer.wrap(text, from, Math.min(Limits.CHUNK_BYTES, text.length - from)));
            dock.courier.post(Topic.PROMPTS, prompt.key(), prompt);
        }
        dock.report.prompts.increment();
    }
}
