package dev.turnlog.runtime.broker;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.storage.internals.log.LogManager;
import org.apache.kafka.storage.internals.log.LogSegment;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.slf4j.LoggerFactory;

/** Brings the embedded broker's logs back to about the size that a backfill would give them. */
final class LogUpkeep {
    private final LogManager logs;

    /** The closed segments that need no packing. The cleaner makes new ones of those that it changes. */
    private final Set<LogSegment> seen = Collections.newSetFromMap(new WeakHashMap<>());

    LogUpkeep(LogManager logs) {
        this.logs = logs;
    }

    /** A later pass goes on where this one was told to stop. */
    void pass(BooleanSupplier stop) {
        Map<TopicPartition, Long> compacted = logs.cleaner().cleanerManager().allCleanerCheckpoints();
        for (UnifiedLog log : logs.allLogs()) {
            try {
                closeOldSegment(log);
                long end = Math.min(
                        log.lastStableOffset(),
                        log.config().compact ? compacted.getOrDefault(log.topicPartition(), 0L) : Long.MAX_VALUE);
                // Kafka's own topics have records that mean something only inside their transactions.
                if (!log.topicPartition().topic().startsWith("__")
                        && !pack(log, end, () -> stop.getAsBoolean() || isDeleted(log))) {
                    return;
                }
            } catch (IOException | RuntimeException e) {
                LoggerFactory.getLogger(LogUpkeep.class).warn("{} is left as it is", log.topicPartition(), e);
            }
        }
    }

    private boolean isDeleted(UnifiedLog log) {
        return !logs.getLog(log.topicPartition()).equals(Optional.of(log));
    }

    /** Kafka does that only at the next write, and compacts no segment that is open. */
    private static void closeOldSegment(UnifiedLog log) throws IOException {
        LogSegment active = log.activeSegment();
        if (active.size() > 0 && System.currentTimeMillis() - active.largestTimestamp() > log.config().segmentMs) {
            log.roll();
        }
    }

    private boolean pack(UnifiedLog log, long end, BooleanSupplier stop) throws IOException {
        for (LogSegment segment : log.nonActiveLogSegmentsFrom(log.logStartOffset())) {
            if (seen.contains(segment) || segment.readNextOffset() > end || !hasRoomFor(log, segment)) {
                continue;
            }
            // One that fails is not tried again.
            seen.add(segment);
            if (SegmentPacker.isLoose(segment)) {
                logs.cleaner().abortAndPauseCleaning(log.topicPartition());
                try {
                    if (log.logSegments().contains(segment) && !new SegmentPacker(log, segment, stop).pack()) {
                        seen.remove(segment);
                        return false;
                    }
                } finally {
                    logs.cleaner().resumeCleaning(Set.of(log.topicPartition()));
                }
            }
        }
        return true;
    }

    private static boolean hasRoomFor(UnifiedLog log, LogSegment segment) {
        return log.dir().getUsableSpace() > segment.size() + (256L << 20);
    }
}
