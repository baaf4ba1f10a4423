package dev.turnlog.streams.topology;

import java.time.Duration;

/**
 * Says when a stream thread that follows live input commits. A commit costs the same for one line as for a thousand. So it
 * comes at once while the input is fresh, and otherwise when the queue is nearly worked off.
 */
final class CommitPace {
    static final Duration SHORTEST = Duration.ofMillis(30);

    /** Streams commits at this interval by itself. */
    static final Duration LONGEST = Duration.ofMillis(300);

    /** How many times the shortest wait of its records a transaction lasts. That wait falls as the queue empties. */
    private static final int WAITS = 3;

    private boolean uncommitted;
    private long waitedMillis;
    private long committedAt;

    /** A record has been processed. A sender's wrong clock can make its wait seem longer, which only delays the commit. */
    void processed(long sentAt, long now) {
        waitedMillis = uncommitted ? Math.min(waitedMillis, now - sentAt) : now - sentAt;
        uncommitted = true;
    }

    boolean hasUncommitted() {
        return uncommitted;
    }

    /** If this says yes, the caller commits. */
    boolean isDue(long now) {
        boolean due = uncommitted && now - committedAt >= Math.max(SHORTEST.toMillis(), WAITS * waitedMillis);
        if (due) {
            uncommitted = false;
            committedAt = now;
        }
        return due;
    }
}
