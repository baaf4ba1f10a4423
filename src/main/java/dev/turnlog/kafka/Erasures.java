package dev.turnlog.kafka;

import dev.turnlog.records.Erasure;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.ErasureNotice.Kind;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** Reads what has been erased from a set. */
public final class Erasures {

    private Erasures() {}

    /** Each thread's latest erasure. The processors have put any other record of that topic among the dead letters. */
    public static SortedMap<String, Erasure> latest(Cluster cluster) {
        return cluster.partitionsIfAny(Topic.ERASURES).isEmpty()
                ? new TreeMap<>()
                : TopicScan.table(cluster, Topic.ERASURES, (key, value) -> {
                    Erasure erasure = Codec.decodeIfSound(value, Erasure.class);
                    return erasure != null && erasure.threadId().equals(key) ? erasure : null;
                });
    }

    /** The notices of the threads that are away now. Only the processors know whether one that was erased by age has returned. */
    public static Map<String, ErasureNotice> absent(Cluster cluster) {
        var absent = new HashMap<String, ErasureNotice>();
        HostRecords.receipts(cluster).forEach((key, receipt) -> {
            if (receipt instanceof ErasureNotice notice
                    && (notice.kind() == Kind.ERASED || notice.kind() == Kind.EXPIRED)) {
                absent.put(ErasureNotice.subjectOf(key), notice);
            }
        });
        return absent;
    }

    /** Whether a prompt of a thread, typed at a time, has been erased. A shipper that is too old may have sent it again. */
    public static BiPredicate<String, Instant> tookPrompt(Cluster cluster, Map<String, Erasure> latest) {
        Map<String, ErasureNotice> absent = latest.isEmpty() ? Map.of() : absent(cluster);
        return (threadId, time) -> Optional.ofNullable(latest.get(threadId))
                        .filter(Erasure::keepsAway)
                        .isPresent()
                || Optional.ofNullable(absent.get(threadId))
                        .filter(notice -> notice.takesPromptOf(time.getEpochSecond()))
                        .isPresent();
    }

    /**
     * Release 0.2.0 kept an expired thread's extent in its receipts alone. This puts it into the erasure, and must come before
     * anything makes the set anew from its input.
     *
     * @return the {@link #latest} erasures, with those extents
     */
    public static SortedMap<String, Erasure> recordExtents(Cluster cluster) {
        SortedMap<String, Erasure> latest = latest(cluster);
        List<Erasure> lacking = latest.values().stream()
                .filter(erasure -> erasure.reason() == Erasure.Reason.AGE && erasure.done() && erasure.extent() == null)
                .toList();
        if (lacking.isEmpty() || cluster.describe(Topic.RECEIPTS).isEmpty()) {
            return latest;
        }
        Set<String> absent = absent(cluster).keySet();
        Map<String, List<Receipt>> receipts = HostRecords.receiptsByThread(cluster);
        try (var sender = new RecordSender(cluster, false)) {
            lacking.stream()
                    .filter(erasure -> absent.contains(erasure.threadId()))
                    .forEach(erasure -> sender.post(
                            Topic.ERASURES,
                            erasure.threadId(),
                            erasure.withExtent(Extent.of(
                                    receipts.getOrDefault(erasure.threadId(), List.of()),
                                    System.currentTimeMillis()))));
            sender.flush();
        }
        return latest(cluster);
    }
}
