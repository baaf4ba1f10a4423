package dev.turnlog.kafka;

import dev.turnlog.records.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** The consumer group of a set's processors: its members, and how far it has come. */
public final class ProcessorGroup {
    private final Cluster cluster;

    public ProcessorGroup(Cluster cluster) {
        this.cluster = cluster;
    }

    public int members() {
        try {
            return Cluster.await(cluster.admin()
                            .describeConsumerGroups(List.of(cluster.applicationId()))
                            .all())
                    .values()
                    .stream()
                    .mapToInt(group -> group.members().size())
                    .sum();
        } catch (GroupIdNotFoundException e) {
            return 0;
        }
    }

    /**
     * Ends the memberships and transactions of processors that are known to be dead, without waiting for their
     * timeouts.
     */
    public void evict() {
        Admin admin = cluster.admin();
        if (members() > 0) {
            Cluster.await(admin.removeMembersFromConsumerGroup(
                            cluster.applicationId(), new RemoveMembersFromConsumerGroupOptions())
                    .all());
        }
        var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        Cluster.await(admin.listTransactions(ongoing).all()).stream()
                .map(TransactionListing::transactionalId)
                .filter(id -> id.startsWith(cluster.applicationId() + "-"))
                .forEach(id -> Cluster.await(admin.forceTerminateTransaction(id).result()));
    }

    /** Where the processors' input ends now. */
    public Map<TopicPartition, Long> inputEnds() {
        var partitions = new ArrayList<>(cluster.partitions(Topic.ROLLOUT_EVENTS));
        partitions.addAll(cluster.partitions(Topic.SNAPSHOTS));
        return ends(cluster.admin(), partitions);
    }

    public static Map<TopicPartition, Long> ends(Admin admin, Collection<TopicPartition> partitions) {
        var asked =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        var ends = new HashMap<TopicPartition, Long>();
        Cluster.await(admin.listOffsets(asked).all()).forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** The offsets of transactions that have committed. */
    public Map<TopicPartition, Long> committed() {
        var committed = new HashMap<TopicPartition, Long>();
        Cluster.await(cluster.admin()
                        .listConsumerGroupOffsets(cluster.applicationId())
                        .partitionsToOffsetAndMetadata())
                .forEach((partition, offset) -> committed.put(partition, offset == null ? 0 : offset.offset()));
        return committed;
    }

    /** Counts the records before these end offsets whose output is not committed yet. */
    public long lag(Map<TopicPartition, Long> ends) {
        if (ends.values().stream().allMatch(end -> end == 0)) {
            return 0;
        }
        Map<TopicPartition, Long> committed = committed();
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - committed.getOrDefault(end.getKey(), 0L)))
                .sum();
    }

    /** Waits until every transaction that has committed its offsets is visible in the output topics too. */
    public void awaitVisible() {
        var partitions = new ArrayList<TopicPartition>();
        Topic.OUTPUTS.forEach(topic -> partitions.addAll(cluster.partitions(topic)));
        Map<TopicPartition, Long> written = ends(cluster.admin(), partitions);
        try (KafkaConsumer<String, byte[]> consumer = cluster.consumer(Map.of())) {
            while (consumer.endOffsets(partitions).entrySet().stream()
                    .anyMatch(end -> end.getValue() < written.getOrDefault(end.getKey(), 0L))) {
                LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            }
        }
    }
}
