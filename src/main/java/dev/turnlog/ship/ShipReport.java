package dev.turnlog.ship;

import org.jspecify.annotations.Nullable;

/** What a shipper has done so far. Only the shipper writes here. */
public final class ShipReport {
    public volatile long rollouts;
    public volatile long snapshots;
    public volatile long otherAgents;
    public volatile long withoutThread;
    public volatile long notSnapshots;
    public volatile long prompts;
    public volatile long refused;
    public volatile long bytesFound;
    public volatile long bytesDone;
    public volatile long bytesSent;
    public volatile @Nullable Long lastSentAt;
    public volatile long lastStepAt = System.currentTimeMillis();
}
