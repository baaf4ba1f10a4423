package dev.turnlog.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.GuardedEngine;
import dev.turnlog.engine.InputRecord;
import dev.turnlog.engine.WorkInProgress;
import dev.turnlog.engine.store.DeferredInput;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.records.Input;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import org.jspecify.annotations.Nullable;

/** Works off a thread for which one transaction is too short: a large snapshot, a large comparison, and the input that came meanwhile. */
record UnfinishedThreadJob(GuardedEngine engine, OpenThread thread, WorkInProgress work) implements Job {
    /** It is null if the thread has been erased meanwhile. */
    static @Nullable Job of(GuardedEngine engine, String threadId, WorkInProgress work) {
        OpenThread thread = engine.open(threadId).filter(OpenThread::isStored).orElse(null);
        if (thread == null) {
            work.forget(threadId);
            return null;
        }
        return new UnfinishedThreadJob(engine, thread, work);
    }

    @Override
    public Next advance() {
        if (!thread.state.isUnfinished()) {
            return Next.NOTHING;
        }
        // Large threads take turns as a whole, since each may need much of the heap.
        if (engine.task.isOverdue() || work.isTakenByAnother(thread.id)) {
            return Next.STEP;
        }
        if (thread.state.phase.takesSteps()) {
            engine.advance(thread, work);
        } else {
            applyDeferred();
        }
        return Next.PIECE;
    }

    private void applyDeferred() {
        long number = thread.state.firstDeferred++;
        DeferredInput deferred = requireNonNull(thread.rows.get(StoreTables.DEFERRED, number));
        thread.rows.put(StoreTables.DEFERRED, number, null);
        // Should the record fail, the thread goes back to here.
        engine.threads.checkpoint(thread);
        var record = new InputRecord(
                Topic.valueOf(deferred.topic()),
                engine.task.partition(),
                deferred.offset(),
                0,
                thread.id,
                deferred.value());
        engine.applyLive(thread, record, Codec.decode(deferred.value().array(), Input.class));
    }

    @Override
    public void endStep(boolean done) {
        if (!thread.state.phase.takesSteps()) {
            work.forget(thread.id);
        }
        engine.announce(thread);
        GuardedEngine.sendStepIfDue(thread);
    }
}
