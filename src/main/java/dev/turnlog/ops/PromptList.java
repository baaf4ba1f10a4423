package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Prompt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/** Lists the prompts that Codex keeps in {@code history.jsonl} for its up-arrow recall, from all hosts. */
public final class PromptList {
    private PromptList() {}

    public record Recalled(String threadId, Instant time, String host, String text) {}

    /** The prompts that hold a text, ignoring case, newest first. */
    public static List<Recalled> find(Cluster cluster, String text) {
        Pattern wanted = Pattern.compile(text, Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
        BiPredicate<String, Instant> erased = Erasures.tookPrompt(cluster, Erasures.latest(cluster));
        var pieces = new HashMap<String, SortedMap<Integer, ByteBuffer>>();
        var found = new LinkedHashMap<String, Recalled>();
        TopicScan.toEnd(cluster, cluster.partitions(Topic.PROMPTS), record -> {
            Prompt prompt = record.value() == null ? null : Codec.decode(record.value(), Prompt.class);
            if (prompt == null || prompt.isBlank() || erased.test(prompt.threadId(), instant(prompt.seconds()))) {
                pieces.remove(Prompt.idIn(record.key()));
                found.remove(Prompt.idIn(record.key()));
                return;
            }
            SortedMap<Integer, ByteBuffer> held = pieces.computeIfAbsent(prompt.id(), id -> new TreeMap<>());
            held.put(prompt.index(), prompt.text());
            if (held.size() == prompt.count()) {
                pieces.remove(prompt.id());
                var bytes = new ByteArrayOutputStream();
                held.values().forEach(piece -> bytes.write(piece.array(), piece.arrayOffset(), piece.remaining()));
                String whole = bytes.toString(UTF_8);
                if (wanted.matcher(whole).find()) {
                    found.putIfAbsent(
                            prompt.id(),
                            new Recalled(prompt.threadId(), instant(prompt.seconds()), prompt.host(), whole));
                }
            }
        });
        var newestFirst = new ArrayList<>(found.values());
        Collections.reverse(newestFirst);
        newestFirst.sort(Comparator.comparing(Recalled::time).reversed());
        return newestFirst;
    }

    /** Each thread that has prompts in the topic, with the time of its newest. */
    public static Map<String, Instant> newestByThread(Cluster cluster) {
        return byThread(cluster, BinaryOperator.maxBy(Comparator.naturalOrder()));
    }

    /** The threads of which the topic has prompts that were erased. */
    static Set<String> shippedAgain(Cluster cluster, Map<String, Erasure> erasures) {
        BiPredicate<String, Instant> erased = Erasures.tookPrompt(cluster, erasures);
        Map<String, Instant> oldest = byThread(cluster, BinaryOperator.minBy(Comparator.naturalOrder()));
        oldest.entrySet().removeIf(prompt -> !erased.test(prompt.getKey(), prompt.getValue()));
        return oldest.keySet();
    }

    private static Map<String, Instant> byThread(Cluster cluster, BinaryOperator<Instant> choice) {
        var times = new HashMap<String, Instant>();
        TopicScan.table(
                        cluster,
                        Topic.PROMPTS,
                        (key, value) -> held(value)
                                .map(prompt -> instant(prompt.seconds()))
                                .orElse(null))
                .forEach((key, time) -> times.merge(Keys.threadOf(key), time, choice));
        return times;
    }

    /** It is empty for a record that is no prompt, or that stands in an erased one's place. */
    private static Optional<Prompt> held(byte[] value) {
        return Optional.ofNullable(Codec.decodeIfSound(value, Prompt.class)).filter(prompt -> !prompt.isBlank());
    }

    private static Instant instant(long seconds) {
        return Instant.ofEpochSecond(Math.max(0, Math.min(seconds, 1L << 40)));
    }
}
