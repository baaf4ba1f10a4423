package dev.turnlog.kafka;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.HashSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads what has been erased from a set. */
public final class Erasures {

    private Erasures() {}

    /** Each thread's latest erasure. The processors have put any other record of that topic among the dead letters. */
    public static SortedMap<String, Erasure> latest(Cluster cluster) {
        return cluster.partitionsIfAny(Topic.ERASURES).isEmpty()
                ? new TreeMap<>()
                : TopicScan.table(cluster, Topic.ERASURES, (key, value) -> {
                    try {
                        Erasure erasure = Codec.decode(value, Erasure.class);
                        return erasure.threadId().equals(key) ? erasure : null;
                    } catch (Failure foreign) {
                        return null;
                    }
                });
    }

    /** The threads of which nothing may be shown, whatever has been shipped. */
    public static Set<String> keptAway(Cluster cluster) {
        return latest(cluster).values().stream()
                .filter(Erasure::keepsAway)
                .map(Erasure::threadId)
                .collect(Collectors.toSet());
    }

    /** The threads that are away now. Only the processors know whether one that was erased by age has returned. */
    public static Set<String> absent(Cluster cluster) {
        var absent = new HashSet<String>();
        TopicScan.toEnd(
                cluster,
                cluster.partitions(Topic.RECEIPTS),
                record -> Labels.notice(record).ifPresent(notice -> {
                    if (notice == ErasureNotice.ERASED || notice == ErasureNotice.EXPIRED) {
                        absent.add(ErasureNotice.subjectOf(record.key()));
                    } else {
                        absent.remove(ErasureNotice.subjectOf(record.key()));
                    }
                }));
        return absent;
    }
}
