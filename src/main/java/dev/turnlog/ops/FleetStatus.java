package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What each host has shipped and when, and how the processors stand. */
public record FleetStatus(
        List<Host> hosts,
        int processors,
        long lag,
        Totals totals,
        long deadLetters,
        SetStatus processing,
        ErasureDebts erasures,
        RedactionStatus redaction,
        SortedSet<String> tooOld) {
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
    public record Host(HostRecord.Heartbeat heartbeat, Liveness state, long acceptedBytes) {}

    public static FleetStatus read(Cluster cluster, Instant now) {
        var accepted = new HashMap<String, Long>();
        Collection<Receipt> receipts = HostRecords.receipts(cluster).values();
        for (Receipt receipt : receipts) {
            if (receipt instanceof Receipt.FileProgress file) {
                accepted.merge(file.generation().owner(), file.offset(), Long::sum);
            }
        }
        var group = new ProcessorGroup(cluster);
        SetStatus processing = SetStatus.read(cluster);
        Collection<HostRecord.Heartbeat> beats = HostRecords.heartbeats(cluster).values();
        return new FleetStatus(
                stillOfNote(beats, now).stream()
                        .sorted(Comparator.comparing(HostRecord.Heartbeat::host)
                                .thenComparingLong(HostRecord.Heartbeat::at))
                        .map(beat -> new Host(beat, liveness(beat, now), accepted.getOrDefault(beat.host(), 0L)))
                        .toList(),
                group.members(),
                group.lag(group.inputEnds()),
                Totals.of(receipts),
                TopicScan.table(cluster, Topic.DEAD_LETTERS, (key, value) -> true)
                        .size(),
                processing,
                ErasureDebts.read(cluster, processing),
                RedactionStatus.read(cluster, beats),
                tooOld(beats, now));
    }

    /**
     * The hosts whose shipper masks by older rules or none, and may send what was erased. One that has ended counts for a week,
     * since a timer may start it again, unless its host has run another since.
     */
    static SortedSet<String> tooOld(Collection<HostRecord.Heartbeat> beats, Instant now) {
        var lastSeen = new HashMap<String, Long>();
        beats.forEach(beat -> lastSeen.merge(beat.host(), beat.at(), Math::max));
        return beats.stream()
                .filter(FleetStatus::isTooOld)
                .filter(beat -> isAlive(beat, now)
                        || (Objects.equals(lastSeen.get(beat.host()), beat.at())
                                && now.toEpochMilli() - beat.at() < GIVEN_UP_AFTER.toMillis()))
                .map(HostRecord.Heartbeat::host)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public static boolean isTooOld(HostRecord.Heartbeat beat) {
        return beat.protocol() < HostRecord.Heartbeat.PROTOCOL;
    }

    public static boolean isAlive(HostRecord.Heartbeat beat, Instant now) {
        return EnumSet.of(Liveness.SHIPPING, Liveness.IDLE).contains(liveness(beat, now));
    }

    /** One line for an operator. */
    public static String describe(StatusRecord.ThreadTrouble trouble) {
        return "thread " + trouble.threadId() + " is " + trouble.kind().code().replace('_', ' ') + ": "
                + trouble.cause();
    }

    /** Leaves out each host a day after it said that it was done for good. Its word also ends the shippers that it had before. */
    static List<HostRecord.Heartbeat> stillOfNote(Collection<HostRecord.Heartbeat> beats, Instant now) {
        Map<String, Long> ended = beats.stream()
                .filter(HostRecord.Heartbeat::isFinal)
                .collect(Collectors.toMap(HostRecord.Heartbeat::host, HostRecord.Heartbeat::at, Math::max));
        return beats.stream()
                .filter(beat -> beat.isFinal()
                        ? !beat.hasLeft(now)
                        : isAlive(beat, now) || beat.at() > ended.getOrDefault(beat.host(), Long.MIN_VALUE))
                .toList();
    }

    /** Whether a shipper has series of its own in the metrics. One that has ended loses them, or each runner would add some for good. */
    static boolean isWatched(HostRecord.Heartbeat beat, Instant now) {
        return !beat.isFinal()
                && !isGivenUp(beat, now)
                && !(beat.stopped()
                        && now.toEpochMilli() - beat.at() > Duration.ofDays(1).toMillis());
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
