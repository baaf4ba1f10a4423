package dev.turnlog.streams.topology;

import dev.turnlog.model.Failure;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Judges a processor by its committed offsets, since Streams can read RUNNING while it is stuck. */
public final class Watchdog implements AutoCloseable {
    /** Longer than a transaction may take, and than the broker takes to end an abandoned one. */
    static final Duration STUCK_AFTER = Duration.ofMinutes(3);

    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private final Supplier<Offsets> offsets;
    private final Duration stuckAfter;
    private final Clock clock;
    private final Map<TopicPartition, Progressed> progress = new HashMap<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(work -> {
        var thread = new Thread(work, "turnlog-watchdog");
        thread.setDaemon(true);
        return thread;
    });
    private @Nullable Map<TopicPartition, Long> lastCommitted;
    private volatile Instant lastCommit = Instant.EPOCH;
    private volatile long lag;
    private volatile @Nullable String stuck;
    private volatile Instant lastAnswer;

    /** The ends of the partitions that this processor works on, and how far its group has committed. */
    record Offsets(Map<TopicPartition, Long> ends, Map<TopicPartition, Long> committed) {}

    private record Progressed(long committed, Instant at) {}

    Watchdog(Supplier<Offsets> offsets, Duration stuckAfter, Clock clock) {
        this.offsets = offsets;
        this.stuckAfter = stuckAfter;
        this.clock = clock;
        this.lastAnswer = clock.instant();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
    void start() {
        timer.scheduleWithFixedDelay(this::look, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    void look() {
        Offsets seen;
        try {
            seen = offsets.get();
        } catch (KafkaException | IllegalStateException outage) {
            // Nobody can commit now, which is not this processor's fault.
            progress.clear();
            return;
        }
        Instant now = clock.instant();
        lastAnswer = now;
        noteCommits(seen, now);
        progress.keySet().retainAll(seen.ends().keySet());
        long behind = 0;
        String found = null;
        for (Map.Entry<TopicPartition, Long> end : seen.ends().entrySet()) {
            long committed = seen.committed().getOrDefault(end.getKey(), 0L);
            behind += Math.max(0, end.getValue() - committed);
            Progressed before = progress.get(end.getKey());
            if (before == null || before.committed() != committed || committed >= end.getValue()) {
                progress.put(end.getKey(), new Progressed(committed, now));
            } else if (before.at().plus(stuckAfter).isBefore(now)) {
                found = "nothing of " + end.getKey() + " was committed for " + stuckAfter.toSeconds() + " s";
            }
        }
        // One partition may wait while Streams works off older records of another.
        boolean anyMoved = progress.entrySet().stream()
                .anyMatch(e -> e.getValue().at().plus(stuckAfter).isAfter(now)
                        && e.getValue().committed() < seen.ends().getOrDefault(e.getKey(), 0L));
        lag = behind;
        stuck = anyMoved ? null : found;
    }

    private void noteCommits(Offsets seen, Instant now) {
        Map<TopicPartition, Long> before = lastCommitted;
        if (before != null
                && seen.ends().keySet().stream()
                        .anyMatch(own -> seen.committed().getOrDefault(own, 0L) > before.getOrDefault(own, 0L))) {
            lastCommit = now;
        }
        lastCommitted = seen.committed();
    }

    /** When this processor's offsets were last seen to have moved. It is the epoch until they have. */
    public Instant lastCommit() {
        return lastCommit;
    }

    /** Records that wait for this processor. */
    public long lag() {
        return lag;
    }

    /** What is wrong, or null. */
    public @Nullable String problem() {
        return lastAnswer.plus(INTERVAL.multipliedBy(4)).isBefore(clock.instant())
                ? "the broker does not answer"
                : stuck;
    }

    void check() {
        if (stuck != null) {
            throw new Failure("the processor is stuck: " + stuck);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
