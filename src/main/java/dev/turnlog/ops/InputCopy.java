package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Prompt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** What goes from one set's input into a new set, by a replay or by a backup. */
final class InputCopy {
    private final Cluster old;
    private final Set<String> leftOut;
    private final Sink sink;
    private final SortedMap<String, Erasure> erasures;
    private final BiPredicate<String, Instant> tookPrompt;
    private final FirstSightings sightings = new FirstSightings();

    interface Sink {
        void post(Topic topic, String key, byte @Nullable [] value);
    }

    InputCopy(Cluster old, SortedMap<String, Erasure> erasures, Set<String> leftOut, Sink sink) {
        this.old = old;
        this.leftOut = leftOut;
        this.sink = sink;
        this.erasures = erasures;
        this.tookPrompt = Erasures.tookPrompt(old, erasures);
    }

    /** The topics whose records {@link #take} copies. A set from before the audit lacks that one. */
    List<Topic> topics() {
        return Stream.of(Topic.SNAPSHOTS, Topic.PROMPTS, Topic.AUDIT, Topic.ROLLOUT_EVENTS)
                .filter(topic -> !old.partitionsIfAny(topic).isEmpty())
                .toList();
    }

    /** Void records are left out, so the offsets that mark them are not needed, and would be wrong. */
    void copyErasures(Predicate<String> ofThread) {
        erasures.values().stream()
                .filter(erasure -> ofThread.test(erasure.threadId()))
                .filter(erasure -> erasure.reason() == Erasure.Reason.NAMED || erasure.extent() != null)
                .forEach(
                        erasure -> sink.post(Topic.ERASURES, erasure.threadId(), Codec.encode(erasure.doneUpTo(0, 0))));
    }

    /** Takes a partition's records in their order. One with no key is no input of turnlog's. */
    void take(Topic topic, ConsumerRecord<String, byte[]> record) {
        if (record.key() == null || isVoid(topic, record)) {
            return;
        }
        if (topic == Topic.ROLLOUT_EVENTS) {
            sightings
                    .before(Codec.decodeIfSound(record.value(), Input.class), record.timestamp())
                    .ifPresent(first -> sink.post(topic, first.key(), Codec.encode(first)));
        }
        sink.post(topic, record.key(), record.value());
    }

    private boolean isVoid(Topic topic, ConsumerRecord<String, byte[]> record) {
        String threadId = Keys.threadOf(record.key());
        Erasure erasure = erasures.get(threadId);
        Prompt prompt =
                erasure != null && topic == Topic.PROMPTS ? Codec.decodeIfSound(record.value(), Prompt.class) : null;
        return topic != Topic.AUDIT
                && (leftOut.contains(threadId)
                        || (erasure != null && erasure.voids(topic, record.offset()))
                        || (prompt != null && tookPrompt.test(threadId, Instant.ofEpochSecond(prompt.seconds()))));
    }
}
