package dev.turnlog.ingest.ship;

import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counters of what a shipper has done so far. Only the shipper writes them, and any thread may read them. */
public final class ShipReport {

    private static final Duration LONGEST_STEP = Duration.ofMinutes(1);

    public volatile long rollouts;
    public final LongAdder snapshots = new LongAdder();
    public final LongAdder otherAgents = new LongAdder();
    public final LongAdder withoutThread = new LongAdder();
    public final LongAdder notSnapshots = new LongAdder();
    public final LongAdder prompts = new LongAdder();
    public final LongAdder refused = new LongAdder();
    public final LongAdder bytesFound = new LongAdder();
    public final LongAdder bytesDone = new LongAdder();
    public final LongAdder bytesSent = new LongAdder();
    public volatile @Nullable Long lastSentAt;

    /** How many threads stay on the host, since they work in a private place. */
    public volatile int keptBack;

    /** Those of them of which something had been shipped before. */
    public final Set<String> partlyKeptBack = ConcurrentHashMap.newKeySet();

    /** The threads that a gateway has refused, since they are another sender's. */
    public final Set<String> ofOthers = ConcurrentHashMap.newKeySet();

    /** By rule. */
    public final SortedMap<String, Long> masks = new ConcurrentSkipListMap<>();

    /** The files, folders and patterns that could not be read at the last try. */
    public volatile int unreadable;

    /** Whether it has been through all that it found at its start. */
    public volatile boolean hasCaughtUp;

    private volatile Deadline nextStep = Deadline.after(LONGEST_STEP);

    void stepped() {
        nextStep = Deadline.after(LONGEST_STEP);
    }

    public boolean isBlocked() {
        return nextStep.hasPassed();
    }
}
