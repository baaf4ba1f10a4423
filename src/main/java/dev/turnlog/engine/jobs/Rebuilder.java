package dev.turnlog.engine.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.turnlog.engine.CheckedInput;
import dev.turnlog.engine.GuardedEngine;
import dev.turnlog.engine.InputRecord;
import dev.turnlog.engine.WorkInProgress;
import dev.turnlog.engine.store.RebuildState;
import dev.turnlog.engine.store.RebuildState.RebuildJob;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.store.StoredThreads;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.records.Control;
import dev.turnlog.records.Control.RebuildRequest;
import dev.turnlog.records.Control.RebuildStep;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Limits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rebuilds the threads of one partition from the input topics. */
final class Rebuilder implements Job, AutoCloseable {
    /**
     * A thread's records within a batch share one checkpoint, which makes lines that were sent one by one nearly as cheap as a backfill's.
     * A batch is in memory, and ends with its step or at one of these bounds.
     */
    private static final int BATCH_THREADS = 256;

    private static final long BATCH_BYTES = Limits.CHUNK_BYTES;

    private final GuardedEngine engine;
    private final Supplier<InputLog> input;
    private final StoredThreads threads;
    private final RebuildState state;
    private final Map<String, Optional<ThreadRebuild>> batch = new LinkedHashMap<>();
    private long batchBytes;
    private WorkInProgress work = new WorkInProgress();
    private @Nullable InputLog log;

    /** Whether the job has the ends of the input as they were during this step. */
    private boolean knowsEnds;

    Rebuilder(GuardedEngine engine, Supplier<InputLog> input) {
        this.engine = engine;
        this.input = input;
        this.threads = new StoredThreads(engine.store);
        byte[] stored = engine.store.get(StoreTables.REBUILDS);
        this.state = stored == null ? new RebuildState() : Codec.decode(stored, RebuildState.class);
    }

    /** Returns whether the record begins a step. A step does not if a request has begun a new chain since, or its topic is being read again. */
    boolean begin(Control control) {
        boolean isNext = control instanceof RebuildStep step && step.number() == state.nextStep && state.job != null;
        if (!isNext && !(control instanceof RebuildRequest)) {
            return false;
        }
        state.useCurrentRules();
        if (control instanceof RebuildRequest request) {
            state.request(request);
        }
        knowsEnds = false;
        return true;
    }

    @Override
    public Next advance() {
        RebuildJob job = requireNonNull(state.job);
        if (job.phase == RebuildState.Phase.SURVEY) {
            return findOutdated(job);
        }
        // A switch is sound only while the new builds have all that the live ones have, so each step first catches up.
        if (!knowsEnds && !readEnds(job)) {
            return Next.STEP;
        }
        if (job.storingThread != null) {
            continueStoring(job, job.storingThread);
        } else if (job.rolloutOffset < job.rolloutEnd) {
            job.rolloutOffset = read(job, Topic.ROLLOUT_EVENTS, job.rolloutOffset);
        } else if (job.snapshotOffset < job.snapshotEnd) {
            job.snapshotOffset = read(job, Topic.SNAPSHOTS, job.snapshotOffset);
            // Any chunk may complete a snapshot that takes steps to store.
            endBatch();
        }
        if (job.storingThread != null || job.rolloutOffset < job.rolloutEnd || job.snapshotOffset < job.snapshotEnd) {
            return Next.PIECE;
        }
        endBatch();
        job.phase = RebuildState.Phase.SWITCH;
        return switchThread(job);
    }

    @Override
    public void endStep(boolean done) {
        endBatch();
        if (done) {
            state.finish();
            close();
        }
        int partition = engine.task.partition();
        if (state.job != null) {
            engine.output.send(
                    Topic.CONTROL,
                    Keys.ofPartition(partition, "step"),
                    Codec.encode(new RebuildStep(++state.nextStep)));
        }
        engine.store.put(StoreTables.REBUILDS, Codec.encode(state));
        engine.output.send(Topic.STATUS, Keys.ofPartition(partition, "rebuild"), Codec.encode(state.status(partition)));
    }

    /** Each start of a processor asks for this walk over all threads, so it also does what has come due in them. */
    private Next findOutdated(RebuildJob job) {
        String threadId = threads.next(job.cursor).orElse(null);
        if (threadId == null) {
            return Next.NOTHING;
        }
        Optional<OpenThread> thread = engine.open(threadId);
        if (thread.filter(live -> BlobSweep.isDue(live, engine.task.time()) && !work.advance(live, BlobSweep::new))
                .isPresent()) {
            return Next.PIECE;
        }
        job.cursor = StoredThreads.after(threadId);
        // Its step may have been lost with the control topic.
        thread.ifPresent(GuardedEngine::sendStepIfDue);
        if (thread.filter(live -> job.targets.covers(threadId, live.state)).isEmpty()) {
            return Next.PIECE;
        }
        job.phase = RebuildState.Phase.READ;
        job.cursor = "";
        return Next.STEP;
    }

    private InputLog log() {
        log = requireNonNullElseGet(log, input);
        return log;
    }

    private boolean readEnds(RebuildJob job) {
        OptionalLong rolloutEnd = log().end(Topic.ROLLOUT_EVENTS);
        OptionalLong snapshotEnd = log().end(Topic.SNAPSHOTS);
        knowsEnds = rolloutEnd.isPresent() && snapshotEnd.isPresent();
        job.rolloutEnd = rolloutEnd.orElse(job.rolloutEnd);
        job.snapshotEnd = snapshotEnd.orElse(job.snapshotEnd);
        return knowsEnds;
    }

    /** Applies the record at an offset, and returns the offset to go on from. */
    private long read(RebuildJob job, Topic topic, long from) {
        InputLog.Read read = log().read(topic, from);
        InputRecord record = read.record();
        if (record != null) {
            CheckedInput checked = CheckedInput.of(record, engine.task::owns);
            // The live stages put a refused record among the dead letters.
            if (checked.refusal() == null) {
                batch.computeIfAbsent(
                                checked.threadId(),
                                id -> engine.open(id).map(live -> new ThreadRebuild(engine, job, live)))
                        .ifPresent(thread -> thread.take(record, checked.input()));
            }
            batchBytes += record.value().remaining();
        }
        if (batch.size() >= BATCH_THREADS || batchBytes >= BATCH_BYTES) {
            endBatch();
        }
        return read.next();
    }

    private void endBatch() {
        batch.values().forEach(thread -> thread.ifPresent(ThreadRebuild::endBatch));
        batch.clear();
        batchBytes = 0;
    }

    /** Does a piece of storing the large snapshot that a new build has just been given. */
    private void continueStoring(RebuildJob job, String threadId) {
        OpenThread rebuilt = engine.threads.rebuilt(threadId);
        boolean isGone = !rebuilt.isStored() || rebuilt.erasure().isErased();
        if (!isGone) {
            engine.advance(rebuilt, work);
        }
        job.storingThread = isGone || !rebuilt.state.phase.takesSteps() ? null : threadId;
    }

    private Next switchThread(RebuildJob job) {
        String threadId = threads.next(job.cursor).orElse(null);
        if (threadId == null) {
            return Next.NOTHING;
        }
        OpenThread live = engine.open(threadId).orElse(null);
        if (live != null) {
            new ThreadRebuild(engine, job, live).finish();
        }
        if (live == null || deleteDiscarded(live)) {
            job.cursor = StoredThreads.after(threadId);
        }
        return Next.PIECE;
    }

    /** Returns whether no discarded build of the thread is left. */
    private boolean deleteDiscarded(OpenThread thread) {
        List<Long> discarded = thread.state.discarded;
        if (!discarded.isEmpty() && threads.deleteSome(thread.id, discarded.get(0))) {
            discarded.remove(0);
            engine.threads.checkpoint(thread);
        }
        return discarded.isEmpty();
    }

    @Override
    public void close() {
        work = new WorkInProgress();
        if (log != null) {
            log.close();
            log = null;
        }
    }
}
