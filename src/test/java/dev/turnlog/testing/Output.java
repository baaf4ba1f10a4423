package dev.turnlog.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.records.json.RowCodec;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The output topics as compaction would leave them, and all that was ever sent to them. */
public final class Output implements EngineOutput {
    public final Map<Topic, SortedMap<String, byte[]>> compacted = new EnumMap<>(Topic.class);
    public final List<Sent> sent = new ArrayList<>();
    public final Map<Fate, Long> fates = new EnumMap<>(Fate.class);

    /** The last header under each topic and key. */
    public final Map<String, TextHeader> labels = new HashMap<>();

    public record Sent(Topic topic, String key, int size) {
        @Override
        public String toString() {
            return topic.suffix()
                    + (size < 0 ? " tombstone " : " ")
                    + (key.contains("/") || key.contains("#")
                            ? key.substring(Keys.threadOf(key).length() + 1)
                            : "head");
        }
    }

    @Override
    public void send(Topic topic, String key, byte[] value) {
        table(topic).compute(key, (unused, old) -> value);
        sent.add(new Sent(topic, key, value == null ? -1 : value.length));
    }

    @Override
    public void count(Fate fate, long bytes) {
        fates.merge(fate, bytes, Long::sum);
    }

    public SortedMap<String, byte[]> table(Topic topic) {
        return compacted.computeIfAbsent(topic, unused -> new TreeMap<>());
    }

    /** What has gone to the history and set-aside topics since the last call. */
    public <T> T read(Topic topic, String key, Class<T> type) {
        return Codec.decode(table(topic).get(key), type);
    }

    public List<String> news() {
        List<String> news = sent.stream()
                .filter(s -> s.topic() == Topic.HISTORY || s.topic() == Topic.SET_ASIDE)
                .map(Sent::toString)
                .toList();
        sent.clear();
        return news;
    }

    @Override
    public void send(Topic topic, String key, byte[] value, TextHeader label) {
        send(topic, key, value);
        labels.put(topic.suffix() + " " + key, label);
    }

    public <R extends TableRow> List<R> rows(Table<R> table) {
        return table(Topic.of(table)).values().stream()
                .map(value -> RowCodec.decode(value, table))
                .toList();
    }

    /** The tables that the promise covers, as text. */
    public List<String> promisedRows() {
        return Topic.TABLES.stream()
                .filter(topic -> topic != Topic.FINISHED_TURNS && topic != Topic.ORIGINS)
                .flatMap(topic -> table(topic).entrySet().stream()
                        .map(row -> topic.suffix() + " " + row.getKey() + " " + new String(row.getValue(), UTF_8)))
                .toList();
    }

    public List<DeadLetter> deadLetters() {
        return table(Topic.DEAD_LETTERS).values().stream()
                .map(value -> Codec.decode(value, DeadLetter.class))
                .toList();
    }

    public <T> Optional<T> read(String threadId, Function<Conversation, T> reader) {
        try (Mirror mirror = Mirror.temporary()) {
            for (Topic topic : Stream.concat(
                            Topic.TABLES.stream(), Stream.of(Topic.CONTENT, Topic.SET_ASIDE, Topic.HISTORY))
                    .toList()) {
                table(topic)
                        .subMap(threadId, threadId + "0")
                        .forEach((key, value) -> mirror.append(topic, key, 0, value));
            }
            mirror.settle(threadId);
            return mirror.read(threadId, reader);
        }
    }

    public Export export(String threadId, View view) {
        return read(threadId, conversation -> Export.of(conversation, view)).orElse(new Export(""));
    }
}
