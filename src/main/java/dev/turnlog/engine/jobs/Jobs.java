package dev.turnlog.engine.jobs;

import dev.turnlog.engine.GuardedEngine;
import dev.turnlog.engine.WorkInProgress;
import dev.turnlog.records.Control;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Does one partition's long work in steps, while live input goes on between them. Each step is a record of the control topic, and sends
 * the next one in its own transaction. So a job needs no timer, goes on after a kill, and moves with its partition to another processor.
 */
public final class Jobs implements AutoCloseable {
    public final Eraser eraser;
    private final GuardedEngine engine;
    private final Rebuilder rebuilder;
    private final WorkInProgress ofThread = new WorkInProgress();

    /** The supplier opens the partition's input again. */
    public Jobs(GuardedEngine engine, Supplier<InputLog> input) {
        this.engine = engine;
        this.eraser = new Eraser(engine, input);
        this.rebuilder = new Rebuilder(engine, input);
    }

    /** Takes a record, and returns whether it was a step. That always gets something done, and then goes on while {@code hasTime} says so. */
    public boolean take(Control control, BooleanSupplier hasTime) {
        Job job = jobOf(control);
        if (job != null) {
            Job.Next next;
            do {
                next = job.advance();
            } while (next == Job.Next.PIECE && hasTime.getAsBoolean());
            job.endStep(next == Job.Next.NOTHING);
        }
        return job != null;
    }

    private @Nullable Job jobOf(Control control) {
        if (control instanceof Control.ThreadStep step) {
            return UnfinishedThreadJob.of(engine, step.threadId(), ofThread);
        } else if (control instanceof Control.ErasureStep) {
            return eraser;
        } else if (control instanceof Control.InputSeen seen) {
            eraser.note(seen);
        }
        return rebuilder.begin(control) ? rebuilder : null;
    }

    @Override
    public void close() {
        rebuilder.close();
    }
}
