package dev.turnlog.kafka;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** Keeps two processes on any hosts from working at once. The holder is a consumer group's only member, so a kill frees it. */
public final class GroupLock implements AutoCloseable {

    private static final Duration RETRY = Duration.ofMillis(250);

    private final Cluster cluster;
    private final String group;
    private final KafkaConsumer<String, byte[]> member;

    public GroupLock(Cluster cluster, String group) {
        this.cluster = cluster;
        this.group = group;
        // Its heartbeats go on by themselves, with no poll.
        this.member = cluster.consumer(Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                group,
                ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG,
                10_000,
                ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG,
                1_000,
                ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG,
                Integer.MAX_VALUE / 2));
    }

    /** Waits until this process holds the lock. Returns false if it was told to stop first. */
    public boolean acquire(BooleanSupplier stop, Runnable waiting) throws InterruptedException {
        boolean told = false;
        while (!stop.getAsBoolean()) {
            Set<String> members = members();
            if (members.equals(Set.of(ownId())) && !member.assignment().isEmpty()) {
                return true;
            }
            if (members.isEmpty() || !member.subscription().isEmpty()) {
                join(members);
            } else {
                if (!told) {
                    waiting.run();
                }
                told = true;
                Thread.sleep(RETRY.toMillis());
            }
        }
        return false;
    }

    private void join(Set<String> members) throws InterruptedException {
        if (members.size() > 1) {
            // Two have joined at once. Both leave, and come back at different times.
            member.unsubscribe();
            Thread.sleep(ThreadLocalRandom.current().nextLong(8 * RETRY.toMillis()));
            return;
        }
        if (member.subscription().isEmpty()) {
            member.subscribe(List.of(cluster.name(Topic.SETTINGS)));
        }
        member.poll(Duration.ofMillis(50));
        member.pause(member.assignment());
    }

    /** A pause or an outage that outlasts the session loses the lock. That does no harm unless another process has come since. */
    public void check(String otherwise) {
        if (members().stream().anyMatch(id -> !id.equals(ownId()))) {
            throw new Failure(otherwise);
        }
    }

    private String ownId() {
        return member.groupMetadata().memberId();
    }

    private Set<String> members() {
        return ProcessorGroup.membersOf(cluster, group).stream()
                .map(MemberDescription::consumerId)
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        member.close(CloseOptions.timeout(Duration.ofSeconds(5)));
    }
}
