package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Source;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.streams.engine.StoreTables.At;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The last stage: decides where each message belongs, and sends what differs from the topics. Most edits are sent as they
 * come. The open message, the merge and the head wait for the end of the file, so a backfill writes each once.
 */
final class Publisher {
    /** A thread past either size is reconciled in steps, so that no transaction takes long. */
    private static final int LARGE_ROWS = 50_000;

    private static final long LARGE_BYTES = 256 << 20;

    private final ThreadUpdate thread;
    private final ThreadState state;
    private final PublishedRecords history;
    private final PublishedRecords setAside;
    private @Nullable EntryEdit open;

    Publisher(ThreadUpdate thread) {
        this.thread = thread;
        this.state = thread.state;
        this.history = PublishedRecords.history(thread);
        this.setAside = PublishedRecords.setAside(thread);
    }

    void publish() {
        if (state.reconciling) {
            continueReconciling();
            return;
        }
        state.stale |= state.snapshot() != null && thread.edits.stream().anyMatch(EntryEdit::reshapes);
        if (!state.stale && !thread.edits.isEmpty()) {
            sendEdits();
        }
        if (thread.factEdits != null) {
            state.tablesStale |= thread.factEdits.overflowed;
            if (!state.tablesStale) {
                new FactPublisher(thread, null).send(thread.factEdits);
            }
        }
        if (thread.endsChange) {
            settle();
        }
    }

    private void continueReconciling() {
        if (thread.memory != null && thread.memory.advance(thread, () -> new Reconciliation(thread))) {
            state.reconciling = false;
            new HeadPublisher(thread, Versions.of(thread)).publish(thread.current());
        }
    }

    private void sendEdits() {
        var kept = new HashSet<String>();
        thread.edits.forEach(edit -> kept.add(edit.after == null ? "" : edit.after.keySuffix()));
        long openPosition = requireNonNull(thread.current()).assembly.openPosition();
        for (EntryEdit edit : thread.edits) {
            if (edit.before != null && !kept.contains(edit.before.keySuffix())) {
                PublishedRecords topic = edit.before.outline() == null ? setAside : history;
                topic.retract(edit.before.keySuffix(), topic.get(edit.before.keySuffix()));
            }
            if (edit.after != null && edit.after.position() == openPosition) {
                open = edit;
            } else if (edit.after != null) {
                update(edit.after, edit.encoded);
            }
        }
    }

    /** Makes the output whole: the greatest generation, merged with the snapshot, and the head last. */
    private void settle() {
        List<GenerationState> whole = Versions.of(thread);
        if (!whole.isEmpty() && whole.get(0) != thread.current()) {
            thread.makeCurrent(whole.get(0).generation.id());
            whole = Versions.of(thread);
        }
        GenerationState current = thread.current();
        noteReverted(whole);
        Merge.Rollout rollout = current == null ? null : current.forMerge();
        if (state.stale
                || state.tablesStale
                || (state.merge != null && !Objects.equals(state.merge.rollout(), rollout))) {
            if (!reconcile(current, rollout)) {
                return;
            }
        } else if (open != null && open.after != null) {
            update(open.after, open.encoded);
        } else if (current != null && current.assembly.openPosition() >= 0) {
            Slot slot = thread.get(
                    StoreTables.SLOTS, new At(requireNonNull(state.current), current.assembly.openPosition()));
            if (slot != null) {
                update(slot, null);
            }
        }
        new HeadPublisher(thread, whole).publish(current);
    }

    /** Returns false if the work is left to steps. */
    private boolean reconcile(@Nullable GenerationState current, Merge.@Nullable Rollout rollout) {
        ThreadState.SavedState snapshot = state.snapshot();
        if (thread.lastMerge != null
                && snapshot != null
                && !state.tablesStale
                && thread.lastMerge.mergeAgain(thread, snapshot, rollout)) {
            return true;
        }
        thread.lastMerge = null;
        state.reconciling = isLarge(current);
        if (!state.reconciling) {
            new Reconciliation(thread).finish(thread);
        }
        return !state.reconciling;
    }

    /** The files that the thread has left by a revert hold undone turns and their tokens, so a change to them changes rows. */
    private void noteReverted(List<GenerationState> whole) {
        List<GenerationState> reverted =
                Versions.counted(whole).stream().skip(1).toList();
        List<String> ids =
                reverted.stream().map(generation -> generation.generation.id()).toList();
        long version = reverted.stream()
                .mapToLong(generation -> generation.accepted.offset)
                .sum();
        if (!ids.equals(state.reverted) || version != state.revertedVersion) {
            state.reverted = ids;
            state.revertedVersion = version;
            state.tablesStale = true;
        }
    }

    /** Sends an entry to where it already is, or would be without a snapshot. */
    private void update(Slot slot, byte @Nullable [] encoded) {
        Published shown = slot.outline() == null ? null : history.get(slot.keySuffix());
        if (slot.outline() != null && state.merge == null) {
            history.sendNative(slot, Source.NATIVE, shown, encoded);
        } else if (shown != null && shown.source() != Source.SNAPSHOT) {
            history.sendNative(slot, shown.source(), shown, encoded);
        } else {
            setAside.sendNative(slot, Source.NATIVE, setAside.get(slot.keySuffix()), encoded);
        }
    }

    private boolean isLarge(@Nullable GenerationState current) {
        long saved = state.saved == null ? 0 : state.saved.messages();
        // What is to be retracted counts too, and the last merge knows how much that can be.
        long merged = state.merge == null ? 0 : state.merge.messageCount();
        long calls = current != null && state.tablesStale ? current.assembly.facts.nextCall : 0;
        return Math.max(saved, merged) + calls + (current == null ? 0 : current.assembly.timeline.nextPosition)
                        > LARGE_ROWS
                || (current != null && current.accepted.offset > LARGE_BYTES);
    }
}
