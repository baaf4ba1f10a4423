package dev.turnlog.ingest.ship;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counters of what a shipper has done so far. Only the shipper writes them, and any thread may read them. */
public final class ShipReport {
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
    public volatile long lastStepAt = System.currentTimeMillis();
}
