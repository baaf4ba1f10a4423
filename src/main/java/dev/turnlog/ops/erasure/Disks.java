package dev.turnlog.ops.erasure;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.Changelog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Gets erased bytes off the disks. Kafka hides a record long before it removes it, and so do the stores and the caches. */
public interface Disks {

    /** The compacted topics that have a partition for each of the input's, and hold text. */
    List<Topic> COMPACTED = Stream.concat(
                    Stream.of(Topic.SNAPSHOTS, Topic.HISTORY, Topic.SET_ASIDE, Topic.CONTENT, Topic.RECEIPTS),
                    Topic.TABLES.stream())
            .toList();

    /**
     * What an erasure has deleted.
     *
     * @param partitions the numbers of those that had its records
     * @param begunUpTo where its beginnings end in each partition of the erasures topic
     */
    record Deleted(Set<String> threadIds, Set<Integer> partitions, Map<TopicPartition, Long> begunUpTo) {}

    /** Fails, and says how much is needed, if there is no room for the copy of what survives. */
    void requireRoom();

    /**
     * Makes sure that the segment with a record of this timestamp is not the one that is written to.
     *
     * @param append appends a record that changes nothing
     */
    void beginSegment(TopicPartition partition, long timestamp, Runnable append)
            throws IOException, InterruptedException;

    /** Makes sure that what has been appended survives a power cut. */
    void secure(TopicPartition partition) throws IOException, InterruptedException;

    /** Removes what it can, and returns lines that tell an operator what is left. */
    List<String> clean(Deleted deleted) throws IOException, InterruptedException;

    static void require(long neededBytes, long freeBytes, String disk) {
        if (freeBytes < neededBytes) {
            throw new Failure("an erasure first copies what survives, and needs " + (neededBytes >> 20) + " MB free on "
                    + disk + ", which has " + (freeBytes >> 20) + " MB. Nothing was erased");
        }
    }

    /** The partitions of compacted topics in which the threads of these partitions have had text. */
    static List<TopicPartition> compacted(Cluster cluster, Set<Integer> numbers) {
        var partitions = new ArrayList<>(cluster.partitions(Topic.PROMPTS));
        partitions.addAll(cluster.partitions(Topic.DEAD_LETTERS));
        Stream.concat(COMPACTED.stream().map(cluster::name), Stream.of(Changelog.name(cluster)))
                .forEach(topic -> numbers.forEach(number -> partitions.add(new TopicPartition(topic, number))));
        return partitions;
    }
}
