package dev.turnlog.streams.engine;

import dev.turnlog.records.Erasure;
import dev.turnlog.records.StatusRecord.ErasedThread;
import dev.turnlog.records.Topic;
import org.jspecify.annotations.Nullable;

/** What is kept of a thread that is erased, or once was. {@code schemas/ThreadErasure.avsc} explains the fields. */
final class ThreadErasure {

    Erasure.@Nullable Reason reason;
    boolean held;
    boolean wiping;
    String cursor = "";
    boolean grown;
    long rolloutsFrom;
    long snapshotsFrom;
    long lateRollout = -1;
    long lateSnapshot = -1;

    boolean isErased() {
        return reason != null;
    }

    /** Whether an erasure has given up this record. It stays void after its thread has returned. */
    boolean voids(InputRecord record) {
        return record.offset() < (record.topic() == Topic.SNAPSHOTS ? snapshotsFrom : rolloutsFrom);
    }

    void noteLate(InputRecord record) {
        if (record.topic() == Topic.SNAPSHOTS) {
            lateSnapshot = record.offset();
        } else {
            lateRollout = record.offset();
        }
    }

    void noteRemoved(Erasure erasure) {
        rolloutsFrom = Math.max(rolloutsFrom, erasure.rolloutsFrom());
        snapshotsFrom = Math.max(snapshotsFrom, erasure.snapshotsFrom());
        lateRollout = lateRollout < rolloutsFrom ? -1 : lateRollout;
        lateSnapshot = lateSnapshot < snapshotsFrom ? -1 : lateSnapshot;
    }

    /** What an operator must know, or null. */
    @Nullable
    ErasedThread status(String threadId) {
        boolean late = isErased() && (lateRollout >= 0 || lateSnapshot >= 0);
        return wiping || held || late ? new ErasedThread(threadId, wiping, held, late) : null;
    }
}
