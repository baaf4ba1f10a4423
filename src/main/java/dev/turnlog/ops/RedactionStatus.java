package dev.turnlog.ops;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Redaction;
import java.util.Collection;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * How a set's redaction stands.
 *
 * @param masks how many masks the shippers have sent, by rule
 */
public record RedactionStatus(Redaction setting, SortedMap<String, Long> masks) {
    static RedactionStatus read(Cluster cluster, Collection<HostRecord.Heartbeat> beats) {
        // Reading the settings again brings the masker up to date.
        cluster.storedSettings();
        var masks = new TreeMap<String, Long>();
        beats.forEach(beat -> requireNonNull(beat.memory())
                .masks()
                .byRule()
                .forEach((rule, count) -> masks.merge(rule, count, Long::sum)));
        return new RedactionStatus(cluster.masker().setting(), masks);
    }
}
