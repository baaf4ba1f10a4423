package dev.turnlog.streams.engine;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory that long work keeps between its steps. It holds one thread's, and must be dropped when a transaction fails. */
public final class WorkInProgress {
    private String threadId = "";
    private long build;
    private @Nullable LongWork work;

    boolean isTakenByAnother(String wanted) {
        return work != null && !threadId.equals(wanted);
    }

    /** Does a piece of the thread's work, which is begun if need be. Returns whether it has ended. */
    boolean advance(ThreadUpdate thread, Supplier<LongWork> begin) {
        LongWork going = work != null && threadId.equals(thread.id) && build == thread.state.build ? work : null;
        // Should it throw, it is forgotten.
        work = null;
        going = going != null ? going : begin.get();
        if (going.advance(thread)) {
            return true;
        }
        work = going;
        threadId = thread.id;
        build = thread.state.build;
        return false;
    }

    void forget(String finished) {
        work = threadId.equals(finished) ? null : work;
    }
}
