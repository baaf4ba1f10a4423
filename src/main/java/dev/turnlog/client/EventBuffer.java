package dev.turnlog.client;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Failure;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds a {@link CodexThread}'s events until they are read. One slow reader must not block the other conversations in
 * the same Codex process, so a full buffer drops events and counts them.
 */
final class EventBuffer {
    static final int CAPACITY = 10_000;

    private final Deque<ThreadEvent> events = new ArrayDeque<>();
    private @Nullable Failure end;

    /**
     * Adds an event, or counts it as lost. Progress events are dropped at {@link #CAPACITY}. Events that a program must
     * act on are much rarer, and are dropped only at twice that.
     */
    synchronized void add(ThreadEvent event) {
        boolean progress = event instanceof ThreadEvent.TextDelta
                || event instanceof ThreadEvent.ItemCompleted
                || event instanceof ThreadEvent.Other;
        if (events.size() < (progress ? CAPACITY : 2 * CAPACITY)) {
            events.add(event);
        } else {
            long before = events.getLast() instanceof ThreadEvent.EventsLost
                    ? ((ThreadEvent.EventsLost) events.removeLast()).count()
                    : 0;
            events.add(new ThreadEvent.EventsLost(before + 1));
        }
        notifyAll();
    }

    /** Ends the stream. Once the waiting events have been taken, {@link #take} throws this failure. */
    synchronized void end(Failure cause) {
        end = requireNonNullElse(end, cause);
        notifyAll();
    }

    synchronized Optional<ThreadEvent> take(Duration wait) throws InterruptedException {
        long deadline = System.nanoTime() + wait.toNanos();
        while (events.isEmpty() && end == null && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        if (events.isEmpty() && end != null) {
            throw end;
        }
        return Optional.ofNullable(events.poll());
    }
}
