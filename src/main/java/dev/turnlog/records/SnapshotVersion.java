package dev.turnlog.records;

import dev.turnlog.support.Times;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Identifies one saved version of a snapshot. Versions are ordered by the snapshot's {@code updated} field, then by the
 * time of saving, then by hash, and the greatest wins.
 */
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

    /**
     * The key includes the version, because log compaction keeps the last record to arrive, which may be an older one.
     */
    public String key(String threadId, int chunk) {
        return threadId + "/" + sha256 + "-" + savedAt + "/" + chunk;
    }

    /** The keys of all its chunks. */
    public List<String> keys(String threadId) {
        return IntStream.range(0, chunks())
                .mapToObj(chunk -> key(threadId, chunk))
                .toList();
    }
}
