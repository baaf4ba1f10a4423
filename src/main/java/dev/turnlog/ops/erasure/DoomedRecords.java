package dev.turnlog.ops.erasure;

import dev.turnlog.engine.CheckedInput;
import dev.turnlog.engine.InputRecord;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Which input records an erasure removes.
 *
 * @param foreign whether those go too that belong to no thread, and have only ever made a dead letter
 */
record DoomedRecords(Set<String> threadIds, boolean foreign, int partitions) {

    /** The record must have a value. */
    boolean takes(Topic topic, ConsumerRecord<String, byte[]> record) {
        return threadOf(record).isPresent()
                || (foreign
                        && CheckedInput.of(
                                                new InputRecord(
                                                        topic,
                                                        record.partition(),
                                                        record.offset(),
                                                        record.timestamp(),
                                                        record.key(),
                                                        ByteBuffer.wrap(record.value())),
                                                threadId ->
                                                        Cluster.partitionOf(threadId, partitions) == record.partition())
                                        .refusal()
                                != null);
    }

    /** The record's thread, if that is one of these. */
    Optional<String> threadOf(ConsumerRecord<String, byte[]> record) {
        return Optional.ofNullable(record.key()).map(Keys::threadOf).filter(threadIds::contains);
    }

    /** The numbers of the partitions that may have such records. */
    SortedSet<Integer> affected() {
        return (foreign
                        ? IntStream.range(0, partitions).boxed()
                        : threadIds.stream().map(id -> Cluster.partitionOf(id, partitions)))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
