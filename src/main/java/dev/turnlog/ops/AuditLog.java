package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSettings;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Failure;
import dev.turnlog.records.AuditRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Json;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** A set's audit topic. */
public final class AuditLog implements AutoCloseable {
    private static final String KEY = "audit";
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final int THREADS_IN_A_RECORD = 1000;
    private final RecordSender producer;

    /** What was to be recorded must not be done. */
    public static final class Unwritten extends Failure {
        Unwritten(Throwable cause) {
            super("the audit topic cannot be written now, so this is refused", cause);
        }
    }

    /** Makes the topic if the set is from before there was one, and refuses if this client may not write to it. */
    public AuditLog(Cluster cluster, Consumer<String> notices) {
        String refusal = "this needs the right to write to the topic " + cluster.name(Topic.AUDIT)
                + ", and to create it if it is missing";
        try {
            new TopicSetup(cluster, TopicSetup.Layout.ANY, notices).ensure(Set.of(Topic.AUDIT));
            Set<AclOperation> allowed = requireNonNull(Cluster.await(cluster.admin()
                                    .describeTopics(
                                            List.of(cluster.name(Topic.AUDIT)),
                                            new DescribeTopicsOptions().includeAuthorizedOperations(true))
                                    .allTopicNames())
                            .get(cluster.name(Topic.AUDIT)))
                    .authorizedOperations();
            // Some brokers do not report the operations.
            if (allowed != null && !allowed.isEmpty() && !allowed.contains(AclOperation.WRITE)) {
                throw new Failure(refusal);
            }
        } catch (AuthorizationException e) {
            throw new Failure(refusal, e);
        }
        producer = new RecordSender(cluster, false);
    }

    /** Returns once the broker has it. */
    public void write(AuditRecord.Actor actor, AuditRecord.Kind kind, List<String> threads) {
        try (RecordSender sender = producer.withOwnFailures(PATIENCE)) {
            for (int from = 0; from < Math.max(1, threads.size()); from += THREADS_IN_A_RECORD) {
                post(
                        sender,
                        actor.did(
                                kind, threads.subList(from, Math.min(threads.size(), from + THREADS_IN_A_RECORD)), 0));
            }
            sender.flush();
        } catch (Failure | KafkaException e) {
            throw new Unwritten(e);
        }
    }

    /** Does not wait for the broker. */
    public void post(AuditRecord record) {
        post(producer.withOwnFailures(), record);
    }

    private static void post(RecordSender sender, AuditRecord record) {
        sender.post(Topic.AUDIT, KEY, Json.text(record.toJson()).getBytes(UTF_8));
    }

    /** Visits each record that is wanted once, in the topic's order. Returns how many could not be read. */
    public static long read(Cluster cluster, Predicate<AuditRecord> wanted, Consumer<AuditRecord> visitor) {
        var seen = new HashSet<String>();
        var unreadable = new AtomicLong();
        List<TopicPartition> partitions = cluster.partitionsIfAny(Topic.AUDIT);
        if (!partitions.isEmpty()) {
            TopicScan.toEnd(
                    cluster,
                    partitions,
                    stored -> AuditRecord.parse(stored.value())
                            .ifPresentOrElse(
                                    record -> {
                                        if (wanted.test(record) && seen.add(record.id())) {
                                            visitor.accept(record);
                                        }
                                    },
                                    unreadable::incrementAndGet));
        }
        return unreadable.get();
    }

    /** Adds the records that another set's topic has, and this one's lacks. */
    public static void copy(Cluster from, Cluster to) {
        var had = new HashSet<String>();
        read(to, record -> true, record -> had.add(record.id()));
        try (var sender = new RecordSender(to, false)) {
            read(from, record -> !had.contains(record.id()), record -> post(sender, record));
            sender.flush();
        }
    }

    /** In milliseconds, or -1 for ever. It is null for a set that has no such topic yet. */
    public static @Nullable String retention(Cluster cluster) {
        return cluster.describe(Topic.AUDIT)
                .flatMap(topic -> new TopicSettings(cluster).own(topic.name(), TopicConfig.RETENTION_MS_CONFIG))
                .orElse(null);
    }

    public static void retain(Cluster cluster, @Nullable String millis) {
        if (millis != null
                && !millis.equals(retention(cluster))
                && !new TopicSettings(cluster)
                        .set(cluster.name(Topic.AUDIT), TopicConfig.RETENTION_MS_CONFIG, millis)) {
            throw new Failure("the cluster refuses retention.ms=" + millis + " for " + cluster.name(Topic.AUDIT));
        }
    }

    @Override
    public void close() {
        producer.close();
    }
}
