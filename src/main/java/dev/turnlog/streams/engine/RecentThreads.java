package dev.turnlog.streams.engine;

import dev.turnlog.records.SnapshotVersion;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A processor's memory of the threads with a snapshot that changed last. It only saves work: the store has everything,
 * and what is remembered is used only if the store still stands where it stood, which it does not after a failed transaction.
 */
public final class RecentThreads {
    /** The most messages on either side of a thread that is remembered. */
    static final int MESSAGES = 1 << 15;

    private static final int THREAD_BYTES = 2000;

    private final long budget;
    private final Map<String, Held> oldestFirst = new LinkedHashMap<>();
    private long used;

    /** Java may take it back when a large record needs the room. */
    private record Held(SoftReference<Remembered> thread, long bytes) {}

    record Remembered(
            Stamp stamp,
            @Nullable LastMerge merge,
            @Nullable LastSave save) {}

    /** The slots follow from the input that this names, and the sums cover what has been published. */
    record Stamp(
            long build,
            @Nullable String generation,
            long offset,
            @Nullable SnapshotVersion snapshot,
            long historySum,
            long setAsideSum) {
        static Stamp of(ThreadUpdate thread) {
            ThreadState state = thread.state;
            GenerationState current = thread.current();
            return new Stamp(
                    state.build,
                    state.current,
                    current == null ? 0 : current.accepted.offset,
                    state.saved == null ? null : state.saved.version(),
                    state.historySum,
                    state.setAsideSum);
        }
    }

    /** The budget is in bytes. */
    public RecentThreads(long budget) {
        this.budget = budget;
    }

    /** Hands the thread what is remembered, before a record changes it. It is forgotten unless {@link #keep} follows. */
    void recall(ThreadUpdate thread) {
        Remembered known = forget(thread.id);
        if (known != null) {
            thread.lastMerge = known.stamp.equals(Stamp.of(thread)) ? known.merge : null;
            thread.lastSave = known.save;
        }
    }

    /** Takes it back once the record has been published. */
    void keep(ThreadUpdate thread) {
        if (thread.lastMerge == null && thread.lastSave == null) {
            return;
        }
        // Work in steps recalls nothing, and leaves first the save and then the merge.
        Remembered earlier = forget(thread.id);
        LastSave save = thread.lastSave == null && earlier != null ? earlier.save : thread.lastSave;
        LastMerge merge = thread.lastMerge != null && thread.lastMerge.isUseful() && thread.state.storing == null
                ? thread.lastMerge
                : null;
        thread.lastMerge = null;
        thread.lastSave = null;
        long bytes = THREAD_BYTES + (merge == null ? 0 : merge.bytes()) + (save == null ? 0 : save.bytes());
        if (bytes <= budget) {
            hold(thread.id, new Held(new SoftReference<>(new Remembered(Stamp.of(thread), merge, save)), bytes));
        }
    }

    private synchronized void hold(String threadId, Held held) {
        forget(threadId);
        oldestFirst.put(threadId, held);
        used += held.bytes;
        while (used > budget) {
            forget(oldestFirst.keySet().iterator().next());
        }
    }

    synchronized @Nullable Remembered forget(String threadId) {
        Held held = oldestFirst.remove(threadId);
        used -= held == null ? 0 : held.bytes;
        return held == null ? null : held.thread.get();
    }
}
