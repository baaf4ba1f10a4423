package dev.turnlog.streams.topology;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Gives a rebuild the time that a stream thread's live input leaves, in turns. A partition's step may use the whole turn, and
 * the others' then only go round, since a little work in each would keep live input waiting for all of them. Times are those
 * of {@link System#nanoTime}.
 */
final class RebuildPace {
    /** The steps that were committed together come within this time of each other. */
    private static final long ROUND = Duration.ofMillis(10).toNanos();

    /** Input flows if some came within this time, and it is behind if that had waited for longer. */
    private static final long MOMENT = Duration.ofMillis(60).toNanos();

    /** While input is behind, a rebuild rests for this many times its wait. So the later lines are, the more time they get. */
    private static final int WAITS = 5;

    /** A rebuild must go on even if the input never catches up. */
    private static final long LONGEST_REST = Duration.ofMillis(1400).toNanos();

    private long inputAt;
    private long inputWaited;
    private long turnEndsAt;
    private boolean inputFlows;

    RebuildPace(long now) {
        inputAt = now - MOMENT;
        turnEndsAt = now - ROUND;
    }

    void inputCame(long now, Duration waited) {
        inputAt = now;
        inputWaited = TimeUnit.NANOSECONDS.convert(waited);
    }

    /** Whether input was coming when the last turn began. Its next commit then takes the steps along. */
    boolean inputFlows() {
        return inputFlows;
    }

    /** How long a step that begins now may work. It is negative between two turns. */
    long timeLeft(long now, Duration turn) {
        boolean flows = now - inputAt < MOMENT;
        if (now - turnEndsAt >= (flows && inputWaited > MOMENT ? rest() : ROUND)) {
            turnEndsAt = now + turn.toNanos();
            inputFlows = flows;
        }
        return turnEndsAt - now;
    }

    private long rest() {
        return WAITS * Math.min(inputWaited, LONGEST_REST / WAITS);
    }

    /** A step may overrun its turn by one batch of records. */
    void worked(long now) {
        turnEndsAt += Math.max(0, now - turnEndsAt);
    }
}
