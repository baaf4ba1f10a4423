package dev.turnlog.streams.topology;

import java.time.Duration;

/**
 * Says when a stream thread that follows live input commits. A commit costs the same for one line as for a thousand. So it
 * comes at once while the input is fresh, and the longer that has waited, the more goes into each.
 */
final class CommitPace {
    static final Duration SHORTEST = Duration.ofMillis(30);

    /** Streams commits at this interval by itself. */
    static final Duration LONGEST = Duration.ofMillis(300);

    private boolean uncommitted;
    private long waitedMillis;
    private long committedAt;

    /** A record has been processed. A sender's wrong clock can make its wait seem longer, which only delays the commit. */
    void processed(long sentAt, long now) {
        uncommitted = true;
        waitedMillis = now - sentAt;
    }

    boolean hasUncommitted() {
        return uncommitted;
    }

    /** If this says yes, the caller commits. */
    boolean isDue(long now) {
        boolean due = uncommitted && now - committedAt >= Math.max(SHORTEST.toMillis(), waitedMillis);
        if (due) {
            uncommitted = false;
            committedAt = now;
        }
        return due;
    }
}
