package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.JsonLabels;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Label;
import dev.turnlog.records.MaskCounts;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.time.Instant;
import java.util.HashMap;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * How a set's redaction stands.
 *
 * @param masks how many masks the shippers have sent, by rule
 * @param tooOld while it is on, the hosts whose shipper cannot mask
 */
public record RedactionStatus(Redaction setting, SortedMap<String, Long> masks, SortedSet<String> tooOld) {
    private record Beat(HostRecord.Heartbeat heartbeat, Optional<MaskCounts> counts) {}

    static RedactionStatus read(Cluster cluster, Instant now) {
        cluster.storedSettings();
        Redaction setting = cluster.masker().setting();
        var beats = new HashMap<String, Beat>();
        if (setting.revision() > 0) {
            TopicScan.toEnd(cluster, cluster.partitions(Topic.HOSTS), record -> {
                if (record.value() != null
                        && Codec.decodeIfKnown(record.value(), HostRecord.class) instanceof HostRecord.Heartbeat beat) {
                    beats.put(record.key(), new Beat(beat, JsonLabels.in(record, Label.MASKS, MaskCounts.class)));
                }
            });
        }
        var masks = new TreeMap<String, Long>();
        var lastSeen = new HashMap<String, Long>();
        for (Beat beat : beats.values()) {
            beat.counts()
                    .ifPresent(counts -> counts.byRule().forEach((rule, count) -> masks.merge(rule, count, Long::sum)));
            lastSeen.merge(beat.heartbeat().host(), beat.heartbeat().at(), Math::max);
        }
        // A shipper that has ended counts only if its host has run no other since.
        return new RedactionStatus(
                setting,
                masks,
                beats.values().stream()
                        .filter(beat -> setting.on() && beat.counts().isEmpty())
                        .map(Beat::heartbeat)
                        .filter(beat -> Objects.equals(lastSeen.get(beat.host()), beat.at()) || isAlive(beat, now))
                        .map(HostRecord.Heartbeat::host)
                        .collect(Collectors.toCollection(TreeSet::new)));
    }

    private static boolean isAlive(HostRecord.Heartbeat beat, Instant now) {
        FleetStatus.Liveness state = FleetStatus.liveness(beat, now);
        return state == FleetStatus.Liveness.SHIPPING || state == FleetStatus.Liveness.IDLE;
    }
}
