package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Makes sure that a set's input is processed: by the processors that run already, or else by one in this process. */
public final class Processing implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration MEMBER_CHECK = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final StreamsRunner.Options options;
    private final ProcessorGroup group;
    private final Counters counters = new Counters();
    private final Watchdog watchdog;
    private volatile @Nullable StreamsRunner processor;
    private Instant nextMemberCheck = Instant.MIN;

    /** The set's topics must be prepared. */
    public Processing(Cluster cluster, StreamsRunner.Options options) {
        this.cluster = cluster;
        this.options = options;
        this.group = new ProcessorGroup(cluster);
        this.watchdog = new Watchdog(this::offsets, Watchdog.STUCK_AFTER, Clock.systemUTC());
    }

    public void start() {
        if (processor == null) {
            processor = new StreamsRunner(cluster, options, counters);
            watchdog.start();
        }
    }

    public void startIfNobodyElseRuns() {
        if (processor == null && Instant.now().isAfter(nextMemberCheck)) {
            nextMemberCheck = Instant.now().plus(MEMBER_CHECK);
            if (options.alone() || group.members() == 0) {
                start();
            }
        }
    }

    /** Throws if this process's processor has failed or is stuck. */
    public void check() {
        StreamsRunner own = processor;
        if (own != null) {
            own.check();
            watchdog.check();
        }
    }

    /** Waits until all input that exists now is in the output topics. Returns false if it was told to stop first. */
    public boolean drain(BooleanSupplier stop, LongConsumer lagSeen) throws InterruptedException {
        Map<TopicPartition, Long> ends = group.inputEnds();
        long lag = group.lag(ends);
        if (lag == 0 && processor == null) {
            return true;
        }
        for (; lag > 0; lag = group.lag(ends)) {
            if (stop.getAsBoolean()) {
                return false;
            }
            lagSeen.accept(lag);
            startIfNobodyElseRuns();
            check();
            Thread.sleep(POLL.toMillis());
        }
        group.awaitVisible();
        return true;
    }

    private Watchdog.Offsets offsets() {
        StreamsRunner own = processor;
        // A processor that is restoring its stores has nothing to commit yet.
        Set<TopicPartition> assigned = own == null || own.isRestoring() ? Set.of() : own.assigned();
        return new Watchdog.Offsets(ProcessorGroup.ends(cluster.admin(), assigned), group.committed());
    }

    public Counters counters() {
        return counters;
    }

    public Watchdog watchdog() {
        return watchdog;
    }

    @Override
    public void close() {
        watchdog.close();
        StreamsRunner own = processor;
        if (own != null) {
            own.close();
        }
    }
}
