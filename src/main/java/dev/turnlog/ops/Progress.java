package dev.turnlog.ops;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.records.Backlog;
import dev.turnlog.records.HostRecord;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What is known to be missing from the history for now.
 *
 * @param imports the backlog of each shipper that is reading old files, by its host
 * @param overdue the records of input that a set which keeps up would have processed by now
 * @param rebuild how far one has come, if one is running
 */
public record Progress(
        SortedMap<String, Backlog> imports,
        long overdue,
        boolean hasProcessor,
        @Nullable Double rebuild) {
    /** A live fleet always has some records under way, but none for so long. */
    private static final Duration PATIENCE = Duration.ofMillis(1500);

    static Progress read(Cluster cluster) {
        var imports = new TreeMap<String, Backlog>();
        for (HostRecord.Heartbeat beat : HostRecords.heartbeats(cluster).values()) {
            if (beat.backlog() != null && FleetStatus.isAlive(beat, Instant.now())) {
                imports.put(beat.host(), beat.backlog());
            }
        }
        var group = new ProcessorGroup(cluster);
        Map<TopicPartition, Long> ends = group.inputEnds();
        long overdue = group.lag(ends);
        for (Deadline end = Deadline.after(PATIENCE); overdue > 0 && !end.hasPassed(); overdue = group.lag(ends)) {
            LockSupport.parkNanos(PATIENCE.toNanos() / 6);
        }
        SetStatus status = SetStatus.read(cluster);
        return new Progress(
                imports, overdue, group.members() > 0, status.rebuildingPartitions() > 0 ? status.progress() : null);
    }

    /**
     * The answer of {@code /api/progress}.
     *
     * @param uncopied the records of the history that the server has yet to read
     * @param withDetail whether the reader may know of all threads
     */
    public ObjectNode json(long uncopied, boolean withDetail) {
        ObjectNode json = Json.object().put("whole", imports.isEmpty() && overdue + uncopied == 0 && rebuild == null);
        if (withDetail) {
            ArrayNode listed = json.put("waitingRecords", overdue + uncopied)
                    .put("hasProcessor", hasProcessor)
                    .put("rebuild", rebuild)
                    .putArray("imports");
            imports.forEach((host, backlog) -> listed.addObject()
                    .put("host", host)
                    .put("doneBytes", backlog.doneBytes())
                    .put("foundBytes", backlog.foundBytes()));
        }
        return json;
    }
}
