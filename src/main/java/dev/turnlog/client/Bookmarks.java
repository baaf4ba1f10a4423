package dev.turnlog.client;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.records.Topic;
import dev.turnlog.support.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link Follower}'s position between runs, in a consumer group or a cache folder, and knows its share. */
final class Bookmarks implements AutoCloseable {

    private final Cluster cluster;
    private final From from;

    /** In a consumer group, this consumer only gets a share of the partitions and commits. It never fetches. */
    private final @Nullable KafkaConsumer<String, byte[]> member;

    private boolean reassigned = true;

    Bookmarks(Cluster cluster, From from) {
        this.cluster = cluster;
        this.from = from;
        this.member = from.group == null ? null : join(from.group);
    }

    private KafkaConsumer<String, byte[]> join(String group) {
        KafkaConsumer<String, byte[]> consumer = cluster.consumer(Map.of(ConsumerConfig.GROUP_ID_CONFIG, group));
        consumer.subscribe(List.of(cluster.name(Topic.HISTORY)), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                reassigned = true;
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                consumer.pause(partitions);
                reassigned = true;
            }
        });
        return consumer;
    }

    /** Whether the partitions to follow have changed since the last call. It does not wait for the cluster. */
    boolean isReassigned() {
        if (member != null) {
            member.poll(Duration.ZERO);
        }
        boolean changed = reassigned;
        reassigned = false;
        return changed;
    }

    /** The partitions to follow. Any thread may call the result, which outside a group goes by the topic's count then. */
    Supplier<Set<Integer>> share() {
        if (member != null) {
            Set<Integer> assigned = numbers(member.assignment());
            return () -> assigned;
        }
        return () -> numbers(
                from.threadId != null
                        ? List.of(cluster.partition(Topic.HISTORY, from.threadId))
                        : cluster.partitions(Topic.HISTORY));
    }

    private static Set<Integer> numbers(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::partition).collect(Collectors.toSet());
    }

    /** The saved positions: one, or in a group one for each partition of the share. Any thread may call it. */
    List<Position> load(Set<Integer> share) throws IOException {
        if (from.group != null) {
            var own = new ListConsumerGroupOffsetsSpec()
                    .topicPartitions(share.stream()
                            .map(n -> new TopicPartition(cluster.name(Topic.HISTORY), n))
                            .toList());
            return Cluster.await(cluster.admin()
                            .listConsumerGroupOffsets(Map.of(from.group, own))
                            .partitionsToOffsetAndMetadata())
                    .values()
                    .stream()
                    .filter(Objects::nonNull)
                    .map(committed -> Position.parse(committed.metadata()))
                    .toList();
        }
        if (from.cache != null && Files.exists(from.cache.resolve(Mirror.POSITION))) {
            return List.of(Position.parse(Files.readString(from.cache.resolve(Mirror.POSITION))));
        }
        return from.position == null ? List.of() : List.of(from.position);
    }

    void save(Position position) throws IOException {
        if (member != null && !reassigned) {
            var commits = new HashMap<TopicPartition, OffsetAndMetadata>();
            for (TopicPartition partition : member.assignment()) {
                var offsets = new HashMap<>(position.offsets());
                offsets.keySet().removeIf(key -> !key.endsWith("-" + partition.partition()));
                String saved = new Position(position.topicId(), position.time(), offsets).toString();
                commits.put(partition, new OffsetAndMetadata(offsets.getOrDefault(partition.toString(), 0L), saved));
            }
            try {
                member.commitSync(commits);
            } catch (org.apache.kafka.clients.consumer.CommitFailedException
                    | org.apache.kafka.common.errors.RebalanceInProgressException moved) {
                // The partitions have moved to another member, which will deliver these changes again.
            }
        } else if (from.cache != null) {
            DurableFile.write(from.cache.resolve(Mirror.POSITION), position.toString());
        }
    }

    void forget() throws IOException {
        if (from.cache != null) {
            Files.deleteIfExists(from.cache.resolve(Mirror.POSITION));
        }
    }

    @Override
    public void close() {
        if (member != null) {
            member.close();
        }
    }
}
