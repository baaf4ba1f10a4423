package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Control.ThreadStep;
import dev.turnlog.records.Input;
import dev.turnlog.records.StatusRecord.UnfinishedThread;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Works off a thread for which one transaction is too short: a large snapshot, a large merge, and the input that came
 * meanwhile. Like a rebuild, it takes steps that are records of the control topic, and other threads go on between them.
 */
public final class UnfinishedThreads {
    private final GuardedEngine engine;
    private final WorkInProgress memory;
    private final Consumer<ThreadUpdate> publish;
    private final BooleanSupplier hasTime;

    public UnfinishedThreads(
            GuardedEngine engine, WorkInProgress memory, Consumer<ThreadUpdate> publish, BooleanSupplier hasTime) {
        this.engine = engine;
        this.memory = memory;
        this.publish = publish;
        this.hasTime = hasTime;
    }

    static void defer(ThreadUpdate thread, InputRecord record) {
        thread.put(
                StoreTables.DEFERRED,
                thread.state.nextDeferred++,
                new DeferredInput(record.topic().name(), record.offset(), record.value()));
    }

    /** Sends the first step when a thread becomes unfinished, and tells those who wait for it when that begins and ends. */
    static void announce(ThreadUpdate thread) {
        boolean unfinished = thread.state.isUnfinished();
        if (unfinished != thread.state.announced) {
            thread.state.announced = unfinished;
            thread.save();
            thread.send(
                    Topic.STATUS, UnfinishedThread.key(thread.id), unfinished ? new UnfinishedThread(thread.id) : null);
            sendStepIfDue(thread);
        }
    }

    static void sendStepIfDue(ThreadUpdate thread) {
        if (thread.state.isUnfinished()) {
            thread.send(Topic.CONTROL, thread.id + "/step", new ThreadStep(thread.id));
        }
    }

    public void step(ThreadStep step) {
        ThreadUpdate thread =
                engine.open(step.threadId()).filter(ThreadUpdate::isStored).orElse(null);
        if (thread == null) {
            memory.forget(step.threadId());
            return;
        }
        thread.memory = memory;
        // Large threads take turns as a whole, since each may need much of the heap.
        for (boolean first = true;
                thread.state.isUnfinished()
                        && !engine.task.isOverdue()
                        && !memory.isTakenByAnother(thread.id)
                        && (first || hasTime.getAsBoolean());
                first = false) {
            advance(thread);
            publish.accept(thread);
        }
        if (thread.state.storing == null && !thread.state.reconciling) {
            memory.forget(thread.id);
        }
        announce(thread);
        sendStepIfDue(thread);
    }

    private void advance(ThreadUpdate thread) {
        thread.source = null;
        if (thread.state.storing != null) {
            if (!engine.continueStoring(thread)) {
                engine.publishStop(thread);
            }
        } else if (!thread.state.reconciling) {
            long number = thread.state.firstDeferred++;
            DeferredInput deferred = requireNonNull(thread.get(StoreTables.DEFERRED, number));
            thread.delete(StoreTables.DEFERRED, number);
            thread.save();
            var record = new InputRecord(
                    Topic.valueOf(deferred.topic()),
                    engine.task.partition(),
                    deferred.offset(),
                    thread.id,
                    deferred.value());
            engine.applyLive(thread, record, Codec.decode(deferred.value().array(), Input.class));
        }
    }
}
