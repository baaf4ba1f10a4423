package dev.turnlog.ingest.ship;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.support.Checksum;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds text that was overwritten in a file that also grew. Growth alone is taken for an append, since reading a whole
 * file for each line would cost too much. So such files are read again here a little later, at a bounded rate.
 */
final class RewriteChecks implements Closeable {
    private static final long DELAY = Duration.ofSeconds(2).toNanos();
    private static final long BYTES_PER_SECOND = 8 << 20;

    /** The most that one call reads, so that live lines wait for no more than a few milliseconds. */
    private static final long BURST_BYTES = 2 << 20;

    /** Opening a file costs about as much as reading this many bytes. */
    private static final int OPENING_BYTES = 64 << 10;

    private final Map<FollowedRollout, Long> due = new LinkedHashMap<>();
    private final byte[] buffer = new byte[64 << 10];
    private long lastStep = System.nanoTime();
    private long credit;
    private @Nullable Check current;
    private boolean hurried;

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
        due.putIfAbsent(rollout, System.nanoTime() + DELAY);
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
        return Duration.ofNanos(due.values().stream()
                .findFirst()
                .map(at -> Math.max(0, System.nanoTime() - at))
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
                    due.putIfAbsent(check.rollout, now);
                } else if (differs) {
                    rewritten.accept(check.rollout);
                }
            }
        }
    }

    private boolean begin(long now) {
        for (Iterator<Map.Entry<FollowedRollout, Long>> waiting = due.entrySet().iterator(); waiting.hasNext(); ) {
            Map.Entry<FollowedRollout, Long> next = waiting.next();
            if (!hurried && now - next.getValue() < 0) {
                return false;
            }
            FollowedRollout rollout = next.getKey();
            waiting.remove();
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
