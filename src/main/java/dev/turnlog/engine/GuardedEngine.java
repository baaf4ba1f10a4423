package dev.turnlog.engine;

import dev.turnlog.engine.publish.HeadPublisher;
import dev.turnlog.engine.publish.Origins;
import dev.turnlog.engine.store.ByteStore;
import dev.turnlog.engine.store.DeferredInput;
import dev.turnlog.engine.store.Phase;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.engine.thread.EngineOutput.Fate;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.engine.thread.OpenThreads;
import dev.turnlog.engine.thread.ThreadMemory;
import dev.turnlog.engine.thread.Versions;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.records.Control;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Input;
import dev.turnlog.records.StatusRecord.ThreadTrouble;
import dev.turnlog.records.StatusRecord.TroubleKind;
import dev.turnlog.records.StatusRecord.UnfinishedThread;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine on records that nobody has checked, so that none stops more than its own thread. A record that turnlog
 * did not write goes to the dead letters. One that a newer turnlog may have written, or that makes a rule fail, stops its
 * thread until the next rebuild reads it again.
 */
public final class GuardedEngine {
    private static final String UPGRADE = "a newer turnlog may have written one of its records; upgrade the processors"
            + " (`turnlog process`, `run` or `backfill`), and their rebuild takes it up";

    public final ByteStore store;
    public final EngineOutput output;
    public final TaskContext task;
    public final OpenThreads threads;
    public final ErasedThreads erased;
    private final Engine engine;

    public GuardedEngine(
            ByteStore store, EngineOutput output, ThreadMemory memory, ReplyPattern replies, TaskContext task) {
        this.store = store;
        this.output = output;
        this.task = task;
        this.threads = new OpenThreads(store, output, memory);
        this.erased = new ErasedThreads(store, output, threads);
        this.engine = new Engine(threads, replies);
    }

    public void refuse(InputRecord record, String cause) {
        DeadLetter letter = record.letter(task.nameOf(record.topic()), null, cause);
        output.count(Fate.UNREADABLE, letter.length());
        output.send(Topic.DEAD_LETTERS, letter.key(), Codec.encode(letter));
    }

    /** Takes a record of the rollouts or the snapshots. */
    public void take(InputRecord record) {
        CheckedInput checked = CheckedInput.of(record, task::owns);
        String threadId = checked.threadId();
        OpenThread thread = checked.refusal() == null ? openStored(threadId).orElse(null) : null;
        if (!erased.admit(
                threadId, thread == null ? erased.get(threadId) : thread.erasure(), record, checked.input())) {
            return;
        }
        if (thread != null && checked.input() != null) {
            new Origins(thread).note(checked.input(), record.timestamp());
        }
        if (checked.refusal() != null) {
            refuse(record, checked.refusal());
        } else if (thread == null) {
            output.count(Fate.HELD, record.value().remaining());
        } else if (checked.input() != null && (thread.state.isUnfinished() || task.isOverdue())) {
            var waiting = new DeferredInput(record.topic().name(), record.offset(), record.value());
            thread.rows.put(StoreTables.DEFERRED, thread.state.nextDeferred++, waiting);
            announce(thread);
            threads.checkpoint(thread);
        } else {
            applyLive(thread, record, checked.input());
        }
    }

    /** Opens a thread, unless it is erased or cannot be opened. */
    public Optional<OpenThread> open(String threadId) {
        return openStored(threadId).filter(thread -> !thread.erasure().isErased());
    }

    /** Opens a thread, unless a newer turnlog has stored it. Nothing may overwrite that, so it is only reported. */
    private Optional<OpenThread> openStored(String threadId) {
        try {
            return Optional.of(threads.live(threadId));
        } catch (Codec.UnknownSchema newer) {
            output.send(
                    Topic.STATUS,
                    ThreadTrouble.key(threadId),
                    Codec.encode(new ThreadTrouble(threadId, TroubleKind.HELD_BACK, UPGRADE, null)));
            return Optional.empty();
        }
    }

    /** Applies a record and publishes the change. The input is null if only a newer turnlog can read it. */
    public void applyLive(OpenThread thread, InputRecord record, @Nullable Input input) {
        if (input == null) {
            applyUnknown(thread, record);
        } else if (!thread.state.isStopped() && change(thread, record, () -> engine.apply(thread, input))) {
            return;
        }
        // A stopped thread's input is only counted and given its receipt. If that fails too, it is sent again.
        try {
            if (input != null) {
                engine.apply(thread, input);
            }
        } catch (RuntimeException fault) {
            task.rethrowOrLog(thread.id, fault);
        }
        threads.checkpoint(thread);
    }

    /** Applies a record to a build that is being rebuilt. Several may follow each other before a {@link #publish}. */
    public void applyRebuilt(OpenThread thread, InputRecord record, @Nullable Input input) {
        if (input == null) {
            applyUnknown(thread, record);
        } else {
            attempt(thread, record, () -> engine.apply(thread, input));
        }
    }

    private void applyUnknown(OpenThread thread, InputRecord record) {
        boolean skipped = thread.state.skipsUnknown;
        thread.count(skipped ? Fate.UNREADABLE : Fate.HELD, record.value().remaining());
        if (skipped) {
            thread.deadLetter(record.letter(
                    task.nameOf(record.topic()),
                    thread.id,
                    "its schema is unknown, and `replay --skip-unknown` gave it up"));
        } else if (!thread.state.isStopped()) {
            stop(thread, record, TroubleKind.HELD_BACK, UPGRADE);
        }
    }

    /** Does a piece of the work of a phase that takes steps. */
    public void advance(OpenThread thread, WorkInProgress work) {
        change(thread, null, () -> engine.advance(thread, work));
    }

    /** Ends a change that no record of the thread has made, or writes the checkpoint of a build that is not live. */
    public void publish(OpenThread thread) {
        change(thread, null, () -> true);
    }

    /** Does work that returns whether it ends a change, and publishes that. Returns false if it has stopped the thread. */
    private boolean change(OpenThread thread, @Nullable InputRecord source, BooleanSupplier work) {
        if (!attempt(thread, source, () -> engine.publish(thread, work.getAsBoolean()))) {
            return false;
        }
        announce(thread);
        if (thread.isLive() && !thread.state.isUnfinished()) {
            forgive(thread, source);
        }
        return true;
    }

    /** Sends the first step when a thread becomes unfinished, and tells those who wait for it when that begins and ends. */
    public void announce(OpenThread thread) {
        boolean unfinished = thread.state.isUnfinished();
        if (unfinished != thread.state.announced && thread.isLive()) {
            thread.state.announced = unfinished;
            threads.checkpoint(thread);
            thread.send(
                    Topic.STATUS, UnfinishedThread.key(thread.id), unfinished ? new UnfinishedThread(thread.id) : null);
            sendStepIfDue(thread);
        }
    }

    public static void sendStepIfDue(OpenThread thread) {
        if (thread.state.isUnfinished()) {
            thread.send(Topic.CONTROL, thread.id + "/step", new Control.ThreadStep(thread.id));
        }
    }

    /** A rebuild has another build's number, and so gets its own tries. */
    private static String nameOfWork(OpenThread thread, @Nullable InputRecord source) {
        return thread.id + " " + thread.state.build
                + (source == null ? "" : " " + source.topic() + " " + source.offset());
    }

    /** Failures that are far apart must not add up. Those of the thread's later records still count, since those come next. */
    private void forgive(OpenThread thread, @Nullable InputRecord source) {
        task.attempts()
                .forgive(name -> name.equals(nameOfWork(thread, source))
                        || name.equals(nameOfWork(thread, null))
                        || thread.state.discarded.stream()
                                .anyMatch(build -> (name + " ").startsWith(thread.id + " " + build + " ")));
    }

    private boolean attempt(OpenThread thread, @Nullable InputRecord source, Runnable work) {
        TroubleKind kind = TroubleKind.QUARANTINED;
        String cause;
        try {
            String exhausted = task.attempts().run(nameOfWork(thread, source), work);
            if (exhausted == null) {
                return true;
            }
            cause = "one of its records exhausted " + exhausted + " three times";
        } catch (Codec.UnknownSchema newer) {
            kind = TroubleKind.HELD_BACK;
            cause = UPGRADE;
        } catch (RuntimeException | StackOverflowError fault) {
            task.rethrowOrLog(thread.id, fault);
            // The exception's message may quote the thread, so it goes only to the log.
            cause = "a rule failed with " + fault.getClass().getSimpleName();
        }
        thread.abandon();
        String cure = "; its input is kept, and `turnlog replay --thread " + thread.id + "` tries again";
        stop(thread, source, kind, kind == TroubleKind.QUARANTINED ? cause + cure : cause);
        return false;
    }

    private void stop(OpenThread thread, @Nullable InputRecord source, TroubleKind kind, String cause) {
        DeadLetter letter = source != null
                ? source.letter(task.nameOf(source.topic()), thread.id, cause)
                : new DeadLetter(thread.id, null, "", "work on the whole thread", 0, 0, cause, null);
        thread.report(new ThreadTrouble(thread.id, kind, cause, letter.key()));
        thread.deadLetter(letter);
        publishStop(thread);
    }

    /** Ends whatever change was under way with a head, so that readers get a whole thread and its warning. */
    public void publishStop(OpenThread thread) {
        thread.state.phase = Phase.COMPARISON_DUE;
        try {
            if (thread.isLive()) {
                new HeadPublisher(thread, Versions.of(thread)).publish(thread.current());
            }
        } catch (RuntimeException fault) {
            task.rethrowOrLog(thread.id, fault);
            new HeadPublisher(thread, List.of()).publish(null);
        }
        threads.checkpoint(thread);
        announce(thread);
    }
}
