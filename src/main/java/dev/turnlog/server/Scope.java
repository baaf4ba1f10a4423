package dev.turnlog.server;

import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.read.query.ThreadScope;
import org.jspecify.annotations.Nullable;

/**
 * What a token may do.
 *
 * @param threads null for none of the history
 * @param sender who it ships as, or null if it may not ship
 */
record Scope(
        @Nullable ThreadScope threads,
        boolean metrics,
        @Nullable Sender sender) {
    static final Scope ALL = new Scope(ThreadScope.ALL, true, null);
    static final Scope METRICS = new Scope(null, true, null);

    /** The metrics count the threads of the whole set, so they are no part of this. */
    static Scope limitedTo(ThreadScope threads) {
        return new Scope(threads, false, null);
    }

    static Scope toShip(Sender sender) {
        return new Scope(null, false, sender);
    }

    boolean isAll() {
        return metrics && ThreadScope.ALL.equals(threads);
    }

    /** For a person whom several entries name. The first one to ship with counts. */
    Scope plus(Scope other) {
        return new Scope(
                threads == null ? other.threads : other.threads == null ? threads : threads.or(other.threads),
                metrics || other.metrics,
                sender != null ? sender : other.sender);
    }
}
