package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Control;
import dev.turnlog.records.Control.RebuildRequest;
import dev.turnlog.records.Control.RebuildStep;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.streams.engine.RebuildState.Phase;
import dev.turnlog.streams.engine.RebuildState.RebuildJob;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Rebuilds the threads of one partition from the input topics, while live input goes on.
 *
 * <p>It works in short steps. Each step is a record of the control topic, and sends the next one in its own transaction.
 * So a rebuild needs no timer, goes on after a kill, and moves with its partition to another processor.
 */
public final class Rebuilder {
    private final GuardedEngine engine;
    private final InputLog log;
    private final WorkInProgress memory;
    private final Consumer<ThreadUpdate> publish;
    private final BooleanSupplier hasTime;
    private final StoredThreads threads;
    private final RebuildState state;

    /** A step always gets something done, and then goes on while {@code hasTime} says so. */
    public Rebuilder(
            GuardedEngine engine,
            InputLog log,
            WorkInProgress memory,
            Consumer<ThreadUpdate> publish,
            BooleanSupplier hasTime) {
        this.engine = engine;
        this.log = log;
        this.memory = memory;
        this.publish = publish;
        this.hasTime = hasTime;
        this.threads = new StoredThreads(engine.store);
        byte[] stored = engine.store.get(StoreTables.REBUILDS);
        this.state = stored == null ? new RebuildState() : Codec.decode(stored, RebuildState.class);
    }

    /** Takes a request or a step, and returns whether the partition is still busy. */
    public boolean accept(Control control) {
        if (control instanceof RebuildStep step && !isNext(step)) {
            return state.job != null;
        }
        state.useCurrentRules();
        if (control instanceof RebuildRequest request) {
            state.request(request);
        }
        if (step(requireNonNull(state.job))) {
            state.finish();
        }
        int partition = engine.task.partition();
        if (state.job != null) {
            send(new RebuildStep(++state.nextStep));
        }
        engine.store.put(StoreTables.REBUILDS, Codec.encode(state));
        engine.output.send(Topic.STATUS, Keys.ofPartition(partition, "rebuild"), Codec.encode(state.status(partition)));
        return state.job != null;
    }

    /** Sends a step round again, without doing any of its work. */
    public void postpone(RebuildStep step) {
        if (isNext(step)) {
            send(step);
        }
    }

    /** It is not if a request has begun a new chain of steps since, or the topic is being read again. */
    private boolean isNext(RebuildStep step) {
        return step.number() == state.nextStep && state.job != null;
    }

    private void send(RebuildStep step) {
        engine.output.send(Topic.CONTROL, Keys.ofPartition(engine.task.partition(), "step"), Codec.encode(step));
    }

    /** Returns whether the job is done. */
    private boolean step(RebuildJob job) {
        if (job.phase == Phase.SURVEY) {
            return survey(job);
        }
        // A switch is sound only while the new builds have all that the live ones have, so each step first catches up.
        if (!catchUp(job)) {
            return false;
        }
        job.phase = Phase.SWITCH;
        return switchThreads(job);
    }

    private boolean survey(RebuildJob job) {
        do {
            String threadId = threads.next(job.cursor).orElse(null);
            if (threadId == null) {
                return true;
            }
            job.cursor = StoredThreads.after(threadId);
            Optional<ThreadUpdate> thread = engine.open(threadId);
            // Its step may have been lost with the control topic.
            thread.ifPresent(UnfinishedThreads::sendStepIfDue);
            if (thread.filter(job.targets::covers).isPresent()) {
                job.phase = Phase.READ;
                job.cursor = "";
                return false;
            }
        } while (hasTime.getAsBoolean());
        return false;
    }

    private boolean catchUp(RebuildJob job) {
        OptionalLong rolloutEnd = log.end(Topic.ROLLOUT_EVENTS);
        OptionalLong snapshotEnd = log.end(Topic.SNAPSHOTS);
        if (rolloutEnd.isEmpty() || snapshotEnd.isEmpty()) {
            return false;
        }
        job.rolloutEnd = rolloutEnd.getAsLong();
        job.snapshotEnd = snapshotEnd.getAsLong();
        for (boolean first = true;
                job.storingThread != null || job.rolloutOffset < job.rolloutEnd || job.snapshotOffset < job.snapshotEnd;
                first = false) {
            if (!first && !hasTime.getAsBoolean()) {
                return false;
            }
            if (job.storingThread != null) {
                continueStoring(job, job.storingThread);
            } else if (job.rolloutOffset < job.rolloutEnd) {
                job.rolloutOffset = read(job, Topic.ROLLOUT_EVENTS, job.rolloutOffset, job.rolloutEnd);
            } else {
                // One chunk at a time, since any of them may complete a snapshot that takes steps to store.
                job.snapshotOffset = read(job, Topic.SNAPSHOTS, job.snapshotOffset, job.snapshotOffset + 1);
            }
        }
        return true;
    }

    /** Applies a batch of the records before an offset, and returns the offset to go on from. */
    private long read(RebuildJob job, Topic topic, long from, long end) {
        var batch = new InputBatch();
        long next = from;
        do {
            InputLog.Read read = log.read(topic, next);
            next = read.next();
            InputRecord record = read.record();
            // The live stages put a foreign record among the dead letters.
            if (record != null
                    && engine.decode(record) instanceof GuardedEngine.OfThread own
                    && !engine.erased.get(own.threadId()).voids(record)) {
                batch.add(own.threadId(), record, own.input());
            }
        } while (next < end && batch.hasRoom() && hasTime.getAsBoolean());
        batch.forEach((threadId, run) -> engine.open(threadId)
                .ifPresent(live -> new ThreadRebuild(engine, job, live).take(run.first, run.input())));
        return next;
    }

    /** Does a piece of storing the large snapshot that a new build has just been given. */
    private void continueStoring(RebuildJob job, String threadId) {
        ThreadUpdate rebuilt = ThreadUpdate.rebuilt(threadId, engine.store, engine.output);
        if (!rebuilt.isStored() || engine.erased.get(threadId).isErased()) {
            job.storingThread = null;
            return;
        }
        rebuilt.memory = memory;
        engine.continueStoring(rebuilt);
        rebuilt.save();
        job.storingThread = rebuilt.state.storing == null ? null : threadId;
    }

    private boolean switchThreads(RebuildJob job) {
        do {
            String threadId = threads.next(job.cursor).orElse(null);
            if (threadId == null) {
                return true;
            }
            ThreadUpdate live = engine.open(threadId).orElse(null);
            if (live != null) {
                new ThreadRebuild(engine, job, live).finish(publish);
            }
            if (live == null || deleteDiscarded(live)) {
                job.cursor = StoredThreads.after(threadId);
            }
        } while (hasTime.getAsBoolean());
        return false;
    }

    /** Returns whether no discarded build of the thread is left. */
    private boolean deleteDiscarded(ThreadUpdate thread) {
        List<Long> discarded = thread.state.discarded;
        if (!discarded.isEmpty() && threads.deleteSome(thread.id, discarded.get(0))) {
            discarded.remove(0);
            thread.save();
        }
        return discarded.isEmpty();
    }
}
