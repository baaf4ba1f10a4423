package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Redaction;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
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
    static RedactionStatus read(Cluster cluster, List<LastHeartbeat> beats, Instant now) {
        cluster.storedSettings();
        Redaction setting = cluster.masker().setting();
        var masks = new TreeMap<String, Long>();
        var lastSeen = new HashMap<String, Long>();
        for (LastHeartbeat beat : beats) {
            beat.masks()
                    .ifPresent(counts -> counts.byRule().forEach((rule, count) -> masks.merge(rule, count, Long::sum)));
            lastSeen.merge(beat.heartbeat().host(), beat.heartbeat().at(), Math::max);
        }
        // A shipper that has ended counts only if its host has run no other since.
        return new RedactionStatus(
                setting,
                masks,
                beats.stream()
                        .filter(beat -> setting.on() && beat.masks().isEmpty())
                        .map(LastHeartbeat::heartbeat)
                        .filter(beat -> Objects.equals(lastSeen.get(beat.host()), beat.at()) || isAlive(beat, now))
                        .map(HostRecord.Heartbeat::host)
                        .collect(Collectors.toCollection(TreeSet::new)));
    }

    private static boolean isAlive(HostRecord.Heartbeat beat, Instant now) {
        FleetStatus.Liveness state = FleetStatus.liveness(beat, now);
        return state == FleetStatus.Liveness.SHIPPING || state == FleetStatus.Liveness.IDLE;
    }
}
