package dev.turnlog.kafka;

import dev.turnlog.history.RulesVersion;
import dev.turnlog.records.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** The consumer group of a set's processors: its members, and how far it has come. */
public record ProcessorGroup(Cluster cluster) {
    private static final String RULES_MARK = "-rules" + RulesVersion.CURRENT + "-";

    /** A processor's client id says which rules it has, so that others can see that before they join. */
    public static String clientId(String base) {
        return base + RULES_MARK + UUID.randomUUID();
    }

    /** The stream threads that are in the group. */
    public int members() {
        return describeMembers().size();
    }

    /** The hosts on which members run that have other rules than this release. */
    public SortedSet<String> hostsWithOtherRules() {
        return describeMembers().stream()
                .filter(member -> !member.clientId().contains(RULES_MARK))
                .map(member -> member.host().replaceFirst("^/", ""))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private List<MemberDescription> describeMembers() {
        return membersOf(cluster, cluster.applicationId());
    }

    static List<MemberDescription> membersOf(Cluster cluster, String groupId) {
        try {
            return Cluster.await(cluster.admin()
                            .describeConsumerGroups(List.of(groupId))
                            .all())
                    .values()
                    .stream()
                    .flatMap(group -> group.members().stream())
                    .toList();
        } catch (GroupIdNotFoundException e) {
            return List.of();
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
        partitions.addAll(cluster.partitionsIfAny(Topic.ERASURES));
        return ends(cluster.admin(), partitions);
    }

    public static Map<TopicPartition, Long> ends(Admin admin, Collection<TopicPartition> partitions) {
        var asked =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        var ends = new HashMap<TopicPartition, Long>();
        Cluster.await(admin.listOffsets(asked).all()).forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /**
     * How far the group has come in these partitions. Where it has committed nothing, that is the partition's start, which an
     * erasure may have moved up to its end.
     */
    public Map<TopicPartition, Long> committed(Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> committed = committed();
        Map<TopicPartition, OffsetSpec> unread = partitions.stream()
                .filter(partition -> committed.getOrDefault(partition, 0L) == 0)
                .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.earliest()));
        if (!unread.isEmpty()) {
            Cluster.await(cluster.admin().listOffsets(unread).all())
                    .forEach((partition, start) -> committed.put(partition, start.offset()));
        }
        return committed;
    }

    /** The offsets of transactions that have committed. */
    private Map<TopicPartition, Long> committed() {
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
        Map<TopicPartition, Long> committed = committed(ends.keySet().stream()
                .filter(partition -> ends.getOrDefault(partition, 0L) > 0)
                .toList());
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

    /** Forgets a group's offsets, if it has any. */
    public static void delete(Cluster cluster, String groupId) {
        try {
            Cluster.await(cluster.admin().deleteConsumerGroups(List.of(groupId)).all());
        } catch (GroupIdNotFoundException neverRan) {
            // There is nothing to forget.
        }
    }
}
