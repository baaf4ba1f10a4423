package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Backlog;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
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

    private static final Duration GIVEN_UP_AFTER = Duration.ofDays(7);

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
        List<LastHeartbeat> beats = LastHeartbeat.readAll(cluster);
        return new FleetStatus(
                beats.stream()
                        .map(last -> new Host(
                                last.heartbeat(),
                                liveness(last.heartbeat(), now),
                                accepted.getOrDefault(last.heartbeat().host(), 0L),
                                last.backlog().orElse(null)))
                        .toList(),
                group.members(),
                group.lag(group.inputEnds()),
                Totals.of(receipts),
                TopicScan.table(cluster, Topic.DEAD_LETTERS, (key, value) -> true)
                        .size(),
                processing,
                ErasureDebts.read(cluster, processing),
                RedactionStatus.read(cluster, beats, now));
    }

    /** One line for an operator. */
    public static String describe(StatusRecord.ThreadTrouble trouble) {
        return "thread " + trouble.threadId() + " is " + trouble.kind().code().replace('_', ' ') + ": "
                + trouble.cause();
    }

    /** Nobody says that a machine has been taken away, and its alert must end some time. */
    static boolean isGivenUp(HostRecord.Heartbeat beat, Instant now) {
        return liveness(beat, now) == Liveness.DEAD && now.toEpochMilli() - beat.at() > GIVEN_UP_AFTER.toMillis();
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
