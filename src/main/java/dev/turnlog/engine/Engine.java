package dev.turnlog.engine;

import dev.turnlog.engine.intake.Closures;
import dev.turnlog.engine.intake.RolloutIntake;
import dev.turnlog.engine.intake.SnapshotIntake;
import dev.turnlog.engine.intake.SnapshotStoring;
import dev.turnlog.engine.publish.Comparison;
import dev.turnlog.engine.publish.Publisher;
import dev.turnlog.engine.store.Phase;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.engine.thread.OpenThreads;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;

/** The work for one input record: apply it to its thread, publish what has changed, and write the thread's checkpoint. */
public final class Engine {
    final OpenThreads threads;
    private final ReplyPattern replies;

    public Engine(OpenThreads threads, ReplyPattern replies) {
        this.threads = threads;
        this.replies = replies;
    }

    /** For a caller that has no topology. With no transaction to keep short, long work is done at once. */
    public void accept(Input input) {
        OpenThread thread = threads.live(input.threadId());
        publish(thread, apply(thread, input));
        for (var work = new WorkInProgress(); thread.state.phase.takesSteps(); ) {
            publish(thread, advance(thread, work));
        }
    }

    /** Returns whether the input ends a change, as the end of a file does. */
    boolean apply(OpenThread thread, Input input) {
        if (input instanceof RolloutRange range) {
            return RolloutIntake.accept(thread, range, replies);
        } else if (input instanceof SnapshotChunk chunk) {
            return new SnapshotIntake(thread, replies).accept(chunk);
        }
        if (input instanceof Title title) {
            title.addTo(thread.state.titles);
            thread.send(Topic.RECEIPTS, title.receiptKey(), title.receipt());
            return true;
        }
        return input instanceof Closure closure && new Closures(thread, replies).accept(closure);
    }

    /** Does a piece of the work of a phase that takes steps. Returns whether that ends a change which is still to be published. */
    boolean advance(OpenThread thread, WorkInProgress work) {
        if (thread.state.phase == Phase.STORING_SNAPSHOT) {
            return work.advance(thread, () -> SnapshotStoring.inSteps(thread, replies));
        }
        work.advance(thread, () -> new Comparison(thread));
        return false;
    }

    void publish(OpenThread thread, boolean endsChange) {
        if (thread.isLive()) {
            new Publisher(thread).publish(endsChange);
        }
        threads.checkpoint(thread);
    }
}
