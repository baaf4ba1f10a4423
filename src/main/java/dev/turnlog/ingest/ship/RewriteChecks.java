package dev.turnlog.ingest.ship;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.support.Checksum;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds text that was overwritten in a file that also grew. Growth alone is taken for an append, since reading a whole
 * file for each line would cost too much. So such files are read again here a little later, at a bounded rate, and less often the longer they keep growing.
 */
final class RewriteChecks implements Closeable {
    private static final long DELAY = Duration.ofSeconds(2).toNanos();
    private static final long LONGEST_DELAY = 16 * DELAY;
    private static final long BYTES_PER_SECOND = 8 << 20;

    /** The most that one call reads, so that live lines wait for no more than a few milliseconds. */
    private static final long BURST_BYTES = 2 << 20;

    /** Opening a file costs about as much as reading this many bytes. */
    private static final int OPENING_BYTES = 64 << 10;

    private final Queue<Due> due = new PriorityQueue<>((a, b) -> Long.signum(a.at - b.at));
    private final Set<FollowedRollout> waiting = new HashSet<>();
    private final byte[] buffer = new byte[64 << 10];
    private long lastStep = System.nanoTime();
    private long credit;
    private @Nullable Check current;
    private boolean hurried;

    private record Due(FollowedRollout rollout, long at) {}

    /** One file's bytes, up to what had been sent when its check began. */
    private static final class Check {
        final FollowedRollout rollout;
        final InputStream bytes;
        final long expected;
        final Checksum checksum = new Checksum(0);
        long left;
        long value;

        Check(FollowedRollout rollout, ReadPlan plan) {
            this.rollout = rollout;
            // Masking takes far longer than reading, and most files have no secret.
            this.bytes = (rollout.mayHaveMasks ? plan : plan.unmasked()).open();
            this.left = rollout.offset();
            this.expected = rollout.checksum();
        }
    }

    void schedule(FollowedRollout rollout) {
        long now = System.nanoTime();
        if (waiting.add(rollout)) {
            boolean keepsGrowing = rollout.checkDelay > 0 && now - rollout.checkDueAt < LONGEST_DELAY;
            rollout.checkDelay = keepsGrowing ? Math.min(LONGEST_DELAY, 2 * rollout.checkDelay) : DELAY;
            rollout.checkDueAt = now + rollout.checkDelay;
            due.add(new Due(rollout, rollout.checkDueAt));
        }
    }

    /** Lifts the delay and the limit, for a shipper that is about to stop. */
    void hurry() {
        hurried = true;
    }

    boolean isIdle() {
        return current == null && due.isEmpty();
    }

    boolean isUrgent() {
        return hurried && !isIdle();
    }

    /** How long the next check has been overdue. */
    Duration lateness() {
        return Duration.ofNanos(Optional.ofNullable(due.peek())
                .map(next -> Math.max(0, System.nanoTime() - next.at))
                .orElse(0L));
    }

    /** Reads what the time since the last call allows, and reports each file that is not what was sent. */
    void step(Consumer<FollowedRollout> rewritten) {
        long now = System.nanoTime();
        credit = hurried
                ? BURST_BYTES
                : Math.min(BURST_BYTES, credit + Math.min(now - lastStep, DELAY) * BYTES_PER_SECOND / 1_000_000_000);
        lastStep = now;
        while (credit > 0 && (current != null || begin(now))) {
            Check check = requireNonNull(current);
            int read = read(check);
            credit -= Math.max(0, read);
            if (read < 0 || check.left == 0) {
                close();
                boolean differs = read < 0 || check.value != check.expected;
                if (differs && !check.rollout.mayHaveMasks) {
                    check.rollout.mayHaveMasks = true;
                    check.rollout.unchecked = true;
                    due.add(new Due(check.rollout, now));
                } else if (differs) {
                    rewritten.accept(check.rollout);
                }
            }
        }
    }

    private boolean begin(long now) {
        while (!due.isEmpty() && (hurried || now - due.element().at >= 0)) {
            FollowedRollout rollout = due.remove().rollout;
            waiting.remove(rollout);
            ReadPlan plan = rollout.plan();
            if (plan != null && rollout.unchecked) {
                rollout.unchecked = false;
                credit -= OPENING_BYTES;
                current = new Check(rollout, plan);
                return true;
            }
        }
        return false;
    }

    /** Returns -1 if the file has become too short or unreadable, which planning it again reports. */
    private int read(Check check) {
        try {
            int read = check.bytes.read(buffer, 0, (int) Math.min(buffer.length, check.left));
            if (read > 0) {
                check.value = check.checksum.add(buffer, 0, read);
                check.left -= read;
            }
            return read;
        } catch (IOException gone) {
            return -1;
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(current == null ? null : current.bytes);
        current = null;
    }
}
