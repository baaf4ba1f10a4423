package dev.turnlog.engine;

import dev.turnlog.engine.thread.LongWork;
import dev.turnlog.engine.thread.OpenThread;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The memory that long work keeps between its steps. It holds one thread's, and must be dropped when a transaction fails. */
public final class WorkInProgress {
    private String threadId = "";
    private long build;
    private @Nullable LongWork work;

    public boolean isTakenByAnother(String wanted) {
        return work != null && !threadId.equals(wanted);
    }

    /** Does a piece of the thread's work, which is begun if need be. Returns whether it has ended. */
    public boolean advance(OpenThread thread, Supplier<LongWork> begin) {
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

    public void forget(String finished) {
        work = threadId.equals(finished) ? null : work;
    }
}
