package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.records.Backlog;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.Hashes;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells operators that a shipper runs, and leaves its next process what that must know. */
final class Heartbeats {
    private static final Duration INTERVAL = Duration.ofSeconds(15);
    private static final Duration WHILE_BEHIND = Duration.ofSeconds(2);
    private static final int NAMED = 100;

    /** A line may be sent this long after its file's time, or the file server's clock may be this slow. */
    private static final Duration SLACK = Duration.ofMinutes(10);

    private final ShipContext context;
    private final RolloutShipper rollouts;
    private final SnapshotShipper snapshots;
    private final List<String> homes;
    final String key;
    private Deadline next = Deadline.PASSED;

    /** What an earlier process left unchecked. It holds until this one has been through all files. */
    private @Nullable Long uncheckedBefore;

    Heartbeats(ShipContext context, Folders folders, RolloutShipper rollouts, SnapshotShipper snapshots) {
        this.context = context;
        this.rollouts = rollouts;
        this.snapshots = snapshots;
        this.homes = folders.homeNames().limit(NAMED).toList();
        this.key = "heartbeat/" + Hashes.uuid(context.host, String.join("\0", homes));
    }

    /** Goes on from an earlier process. */
    void restore(ShipperMemory earlier) {
        context.masking.restore(earlier.masks());
        context.refusals.restore(earlier.refusedKeys());
        snapshots.restore(earlier.formerSnapshots());
        uncheckedBefore = earlier.uncheckedSince();
    }

    /** Call it once the files have been found. */
    void distrustUnchecked() {
        if (uncheckedBefore != null) {
            rollouts.distrustSince(uncheckedBefore);
        }
    }

    void sendIfDue() {
        if (next.hasPassed() || context.refusals.mustBeSaved()) {
            send(false, false);
        }
    }

    void send(boolean stopped, boolean isFinal) {
        ShipReport report = context.report;
        boolean behind = !stopped && rollouts.hasBacklog();
        long found = report.bytesFound.sum();
        List<HostRecord.Unreadable> unreadable = context.refusals.unreadable();
        report.unreadable = unreadable.size();
        next = Deadline.after(behind ? WHILE_BEHIND : INTERVAL);
        context.uplink.post(
                Topic.HOSTS,
                key,
                new HostRecord.Heartbeat(
                        context.host,
                        homes,
                        System.currentTimeMillis(),
                        INTERVAL.toMillis(),
                        stopped,
                        rollouts.count(),
                        report.bytesSent.sum(),
                        report.lastSentAt,
                        HostRecord.Heartbeat.PROTOCOL,
                        behind ? new Backlog(Math.min(found, report.bytesDone.sum()), found) : null,
                        // A path may name a private folder.
                        unreadable.stream()
                                .limit(context.privacy.hasPlaces() ? 0 : NAMED)
                                .toList(),
                        unreadable.size(),
                        new ShipperMemory(
                                context.masking.save(),
                                context.refusals.save(),
                                snapshots.save(),
                                uncheckedSince(stopped)),
                        isFinal));
    }

    /** A file that grows is first taken to have been appended to. If a kill comes before its check, the next process makes up for it. */
    private @Nullable Long uncheckedSince(boolean stopped) {
        if (uncheckedBefore != null && !context.report.hasCaughtUp) {
            return uncheckedBefore;
        }
        return stopped && rollouts.rewrites.isIdle() && !rollouts.hasBacklog()
                ? null
                : System.currentTimeMillis()
                        - SLACK.plus(rollouts.rewrites.lateness()).toMillis();
    }
}
