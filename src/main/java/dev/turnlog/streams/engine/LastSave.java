package dev.turnlog.streams.engine;

import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.rules.merge.SavedPlaces;
import java.util.List;

/**
 * What is remembered of the snapshot that a thread has stored. cc-web saves the whole file several times a turn, and few
 * of its entries change, so the others need only be recognised.
 *
 * @param entries by position, the entry that each stored message was made from
 */
record LastSave(long build, SnapshotVersion version, List<Known> entries) {
    private static final int ENTRY_BYTES = 300;

    record Known(long digest, SavedPlaces.Claim claim, String id) {}

    /** Returns the entries if they are still those of the stored snapshot, and otherwise none. */
    static List<Known> of(ThreadUpdate thread) {
        LastSave last = thread.lastSave;
        return last != null
                        && last.build == thread.state.build
                        && thread.state.saved != null
                        && thread.state.saved.version().equals(last.version)
                ? last.entries
                : List.of();
    }

    long bytes() {
        return (long) entries.size() * ENTRY_BYTES;
    }
}
