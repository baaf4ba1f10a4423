package dev.turnlog.engine.jobs;

import dev.turnlog.engine.GuardedEngine;
import dev.turnlog.engine.InputRecord;
import dev.turnlog.engine.publish.Origins;
import dev.turnlog.engine.store.RebuildState;
import dev.turnlog.engine.store.RebuildState.RebuildJob;
import dev.turnlog.engine.store.ThreadState;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.history.RulesVersion;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.StatusRecord.ThreadTrouble;
import dev.turnlog.records.StatusRecord.TroubleKind;
import dev.turnlog.records.Topic;
import org.jspecify.annotations.Nullable;

/**
 * One thread during a rebuild. It has two builds then: the live one goes on taking new input and is published, while the
 * rebuilt one takes the input from its start and is not.
 */
final class ThreadRebuild {
    private final GuardedEngine engine;
    private final RebuildJob job;
    private final OpenThread live;
    private OpenThread rebuilt;
    private boolean changed;

    ThreadRebuild(GuardedEngine engine, RebuildJob job, OpenThread live) {
        this.engine = engine;
        this.job = job;
        this.live = live;
        this.rebuilt = engine.threads.rebuilt(live.id);
    }

    private boolean hasBegun() {
        return rebuilt.isStored() && rebuilt.state.build == job.build;
    }

    void take(InputRecord record, @Nullable Input input) {
        if (live.erasure().voids(record.topic(), record.offset())) {
            return;
        }
        if (!hasBegun()) {
            // A thread that first appears after the reading was assembled by today's rules.
            if (job.phase != RebuildState.Phase.READ || !job.targets.covers(live.id, live.state)) {
                return;
            }
            begin();
        }
        if (input != null) {
            new Origins(live).note(input, record.timestamp());
        }
        ThreadState.SavedState saved = live.state.saved;
        boolean superseded = input instanceof SnapshotChunk chunk
                && saved != null
                && chunk.version().compareTo(saved.version()) < 0;
        if (!superseded && !rebuilt.state.isStopped()) {
            engine.applyRebuilt(rebuilt, record, input);
            changed = true;
        }
    }

    void endBatch() {
        if (hasBegun()) {
            engine.threads.checkpoint(live);
        }
        if (changed) {
            engine.publish(rebuilt);
            job.storingThread = rebuilt.state.phase.takesSteps() ? rebuilt.id : job.storingThread;
        }
    }

    private void begin() {
        discardRebuilt();
        // The switch finds a thread by this row, and the rebuild may meet a thread before the live input does.
        engine.threads.checkpoint(live);
        var fresh = new ThreadState();
        fresh.build = job.build;
        fresh.skipsUnknown = live.state.skipsUnknown || job.targets.skippingUnknown.contains(live.id);
        rebuilt = engine.threads.rebuilt(live.id);
        rebuilt.useState(fresh);
        engine.threads.checkpoint(rebuilt);
        job.threads++;
    }

    private void discardRebuilt() {
        if (rebuilt.isStored()) {
            live.state.discarded.add(rebuilt.state.build);
            engine.threads.deleteRebuilt(live.id);
        }
    }

    /** Switches to the rebuilt state if that is sound. The rebuild must have read all that the live build has. */
    void finish() {
        boolean begun = hasBegun();
        job.threadsSwitched += begun ? 1 : 0;
        if (begun && rebuilt.state.isStopped()) {
            keepLive(rebuilt.state.trouble);

            engine.publishStop(live);
        } else if (begun ? lacksInput() : live.state.rules != RulesVersion.CURRENT) {
            keepLive(
                    live.state.isStopped()
                            ? live.state.trouble
                            : new ThreadTrouble(
                                    live.id,
                                    TroubleKind.NOT_REBUILT,
                                    "the input topics no longer hold all of its bytes, so it keeps the history that it had",
                                    null));
        } else if (begun) {
            switchBuilds();
            engine.publish(live);
        } else {
            discardRebuilt();
        }
        engine.threads.checkpoint(live);
    }

    /** Trying again at every start would end the same way, so the thread no longer counts as outdated. */
    private void keepLive(@Nullable ThreadTrouble trouble) {
        discardRebuilt();
        live.state.rules = RulesVersion.CURRENT;
        live.report(trouble);
    }

    private boolean lacksInput() {
        ThreadState.SavedState had = live.state.saved;
        ThreadState.SavedState has = rebuilt.state.saved;
        return (had != null && (has == null || has.version().compareTo(had.version()) < 0))
                || live.state.generations.stream().anyMatch(id -> acceptedBytes(rebuilt, id) < acceptedBytes(live, id));
    }

    private static long acceptedBytes(OpenThread build, String generationId) {
        try {
            return build.state.generations.contains(generationId) ? build.brief(generationId).accepted.offset : 0;
        } catch (Failure unreadable) {
            // A rebuild is the cure for a row that cannot be read.
            return 0;
        }
    }

    private void switchBuilds() {
        SnapshotVersion before = live.state.saved == null ? null : live.state.saved.version();
        for (String id : rebuilt.state.generations) {
            if (acceptedBytes(rebuilt, id) > acceptedBytes(live, id)) {
                live.send(
                        Topic.RECEIPTS,
                        live.id + "/" + id,
                        rebuilt.generation(id).state.receipt(live.id));
            }
        }
        if (rebuilt.state.saved != null && !rebuilt.state.saved.version().equals(before)) {
            live.send(Topic.RECEIPTS, Keys.snapshotReceipt(live.id), rebuilt.state.saved.version());
        }
        engine.threads.deleteRebuilt(live.id);
        engine.threads.writeOut(live);
        live.state.switchTo(rebuilt.state);
        live.useState(live.state);
        live.report(null);
        BlobSweep.noteSwitch(live, engine.task.time());
        // Should publishing fail, the thread falls back to what is saved, and that must be the new build.
        engine.threads.checkpoint(live);
    }
}
