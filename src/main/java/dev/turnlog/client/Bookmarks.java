package dev.turnlog.client;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link Follower}'s position between runs, in a consumer group or a cache folder. It also supplies the topic
 * ids and the tombstone retention, which show whether a saved position is still usable.
 */
final class Bookmarks implements AutoCloseable {
    private static final String FILE = "position.json";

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

    /** The partitions to follow, if they have changed since the last call. */
    Optional<Set<Integer>> newShare() {
        if (member != null) {
            member.poll(Duration.ZERO);
        }
        if (!reassigned) {
            return Optional.empty();
        }
        reassigned = false;
        return Optional.of(share());
    }

    Set<Integer> share() {
        Collection<TopicPartition> share = member != null
                ? member.assignment()
                : from.threadId != null
                        ? List.of(cluster.partition(Topic.HISTORY, from.threadId))
                        : cluster.partitions(Topic.HISTORY);
        return share.stream().map(TopicPartition::partition).collect(Collectors.toSet());
    }

    /** The saved positions: one, or in a group one for each partition. */
    List<Position> load() throws IOException {
        if (member != null) {
            return member.committed(member.assignment()).values().stream()
                    .filter(Objects::nonNull)
                    .map(committed -> Position.parse(committed.metadata()))
                    .toList();
        }
        if (from.cache != null && Files.exists(from.cache.resolve(FILE))) {
            return List.of(Position.parse(Files.readString(from.cache.resolve(FILE))));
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
            Path fresh = from.cache.resolve(FILE + ".new");
            Files.writeString(
                    fresh,
                    position.toString(),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(fresh, from.cache.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    void forget() throws IOException {
        if (from.cache != null) {
            Files.deleteIfExists(from.cache.resolve(FILE));
        }
    }

    /** Returns the Kafka ids of the output topics as one string, or nothing while one of the topics is missing. */
    Optional<String> topicId() {
        List<String> ids = Topic.CONVERSATIONS.stream()
                .flatMap(topic -> cluster.describe(topic).stream())
                .map(description -> description.topicId().toString())
                .toList();
        return ids.size() < Topic.CONVERSATIONS.size() ? Optional.empty() : Optional.of(String.join(".", ids));
    }

    /** Returns the shortest time for which the output topics are sure to keep a tombstone. */
    Duration tombstoneRetention() {
        List<ConfigResource> topics = Stream.of(Topic.HISTORY, Topic.SET_ASIDE)
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, cluster.name(topic)))
                .toList();
        return Duration.ofMillis(
                Cluster.await(cluster.admin().describeConfigs(topics).all()).values().stream()
                        .mapToLong(config -> Long.parseLong(config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG)
                                .value()))
                        .min()
                        .orElseThrow());
    }

    @Override
    public void close() {
        if (member != null) {
            member.close();
        }
    }
}
