package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.JsonLabels;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Backlog;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Label;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each host has shipped and when, and how the processors stand. */
public record FleetStatus(
        List<Host> hosts,
        int processors,
        long lag,
        Totals totals,
        long deadLetters,
        SetStatus processing,
        ErasureDebts erasures,
        RedactionStatus redaction) {
    /** A shipper that misses this many heartbeats is dead. */
    private static final int MISSED = 3;

    public enum Liveness {
        SHIPPING,
        IDLE,
        STOPPED,
        DEAD
    }

    /** One shipper. Its {@code acceptedBytes} are those of its whole host. */
    public record Host(
            HostRecord.Heartbeat heartbeat,
            Liveness state,
            long acceptedBytes,
            @Nullable Backlog backlog) {}

    public static FleetStatus read(Cluster cluster, Instant now) {
        var accepted = new HashMap<String, Long>();
        Collection<ReceiptTable.Row> receipts = ReceiptTable.read(cluster, key -> true);
        for (ReceiptTable.Row row : receipts) {
            if (row.receipt() instanceof Receipt.FileProgress file) {
                accepted.merge(file.generation().owner(), file.offset(), Long::sum);
            }
        }
        var group = new ProcessorGroup(cluster);
        SetStatus processing = SetStatus.read(cluster);
        return new FleetStatus(
                hosts(cluster, now, accepted),
                group.members(),
                group.lag(group.inputEnds()),
                Totals.of(receipts),
                TopicScan.table(cluster, Topic.DEAD_LETTERS, (key, value) -> true)
                        .size(),
                processing,
                ErasureDebts.read(cluster, processing),
                RedactionStatus.read(cluster, now));
    }

    /** The last heartbeat of each shipper, by host and then by time. */
    static List<HostRecord.Heartbeat> heartbeats(Cluster cluster) {
        return hosts(cluster, Instant.now(), Map.of()).stream()
                .map(Host::heartbeat)
                .toList();
    }

    private static List<Host> hosts(Cluster cluster, Instant now, Map<String, Long> accepted) {
        var hosts = new HashMap<String, Host>();
        TopicScan.toEnd(cluster, cluster.partitions(Topic.HOSTS), record -> {
            if (record.value() == null) {
                hosts.remove(record.key());
            } else if (Codec.decodeIfKnown(record.value(), HostRecord.class) instanceof HostRecord.Heartbeat beat) {
                Backlog backlog =
                        JsonLabels.in(record, Label.BACKLOG, Backlog.class).orElse(null);
                hosts.put(
                        record.key(),
                        new Host(beat, liveness(beat, now), accepted.getOrDefault(beat.host(), 0L), backlog));
            }
        });
        return hosts.values().stream()
                .sorted(Comparator.comparing(
                        Host::heartbeat,
                        Comparator.comparing(HostRecord.Heartbeat::host).thenComparingLong(HostRecord.Heartbeat::at)))
                .toList();
    }

    /** One line for an operator. */
    public static String describe(StatusRecord.ThreadTrouble trouble) {
        return "thread " + trouble.threadId() + " is " + trouble.kind().code().replace('_', ' ') + ": "
                + trouble.cause();
    }

    static Liveness liveness(HostRecord.Heartbeat beat, Instant now) {
        if (beat.stopped()) {
            return Liveness.STOPPED;
        }
        if (now.toEpochMilli() - beat.at() > MISSED * beat.intervalMillis()) {
            return Liveness.DEAD;
        }
        return beat.lastShippedAt() != null && beat.at() - beat.lastShippedAt() <= beat.intervalMillis()
                ? Liveness.SHIPPING
                : Liveness.IDLE;
    }
}
