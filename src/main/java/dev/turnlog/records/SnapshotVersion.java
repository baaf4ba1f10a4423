package dev.turnlog.records;

import dev.turnlog.support.Times;
import org.jspecify.annotations.Nullable;

/** One save of a snapshot. The later {@code updated} wins, then the later save, then the greater hash. */
public record SnapshotVersion(@Nullable String updated, long savedAt, String sha256, long size)
        implements Comparable<SnapshotVersion>, Receipt {

    @Override
    public int compareTo(SnapshotVersion other) {
        int byUpdate = Times.compare(updated, other.updated);
        int bySave = byUpdate != 0 ? byUpdate : Long.compare(savedAt, other.savedAt);
        return bySave != 0 ? bySave : sha256.compareTo(other.sha256);
    }

    public int chunks() {
        return new Payload.Blob(sha256, size).chunks();
    }

    /** The key holds the version, since compaction keeps the last record to arrive and not the newest. */
    public String key(String threadId, int chunk) {
        return threadId + "/" + sha256 + "-" + savedAt + "/" + chunk;
    }
}
