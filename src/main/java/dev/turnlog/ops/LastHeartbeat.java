package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.JsonLabels;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Backlog;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Label;
import dev.turnlog.records.MaskCounts;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;

/** A shipper's newest heartbeat, with what its labels say. */
record LastHeartbeat(HostRecord.Heartbeat heartbeat, Optional<Backlog> backlog, Optional<MaskCounts> masks) {
    /** Those of all shippers, by host and then by time. */
    static List<LastHeartbeat> readAll(Cluster cluster) {
        var byKey = new HashMap<String, LastHeartbeat>();
        TopicScan.toEnd(cluster, cluster.partitions(Topic.HOSTS), record -> {
            if (record.value() == null) {
                byKey.remove(record.key());
            } else if (Codec.decodeIfKnown(record.value(), HostRecord.class) instanceof HostRecord.Heartbeat beat) {
                byKey.put(
                        record.key(),
                        new LastHeartbeat(
                                beat,
                                JsonLabels.in(record, Label.BACKLOG, Backlog.class),
                                JsonLabels.in(record, Label.MASKS, MaskCounts.class)));
            }
        });
        return byKey.values().stream()
                .sorted(Comparator.comparing(
                        LastHeartbeat::heartbeat,
                        Comparator.comparing(HostRecord.Heartbeat::host).thenComparingLong(HostRecord.Heartbeat::at)))
                .toList();
    }
}
