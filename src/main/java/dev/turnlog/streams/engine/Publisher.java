package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Source;
import dev.turnlog.records.Message;
import dev.turnlog.records.Outline;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.ThreadState.MergeState;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import dev.turnlog.support.Hashes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The last stage: decides where each message belongs, and sends what differs from the topics. Most edits are sent as they
 * come. The open message, the merge and the head wait for the end of the file, so a backfill writes each once.
 */
final class Publisher {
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
        state.stale |= state.snapshot() != null && thread.edits.stream().anyMatch(EntryEdit::reshapes);
        if (!state.stale && !thread.edits.isEmpty()) {
            sendEdits();
        }
        if (thread.endsChange) {
            settle();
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
        List<GenerationState> whole = thread.whole();
        if (!whole.isEmpty() && whole.get(0) != thread.current()) {
            state.current = whole.get(0).generation.id();
            state.stale = true;
        }
        GenerationState current = thread.current();
        Merge.Rollout rollout = current == null ? null : current.forMerge();
        if (state.stale || (state.merge != null && !Objects.equals(state.merge.rollout(), rollout))) {
            reconcile(rollout);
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

    /** Sends an entry to where it already is, or would be without a snapshot. */
    private void update(Slot slot, byte @Nullable [] encoded) {
        Published shown = slot.outline() == null ? null : history.get(slot.keySuffix());
        if (slot.outline() != null && state.merge == null) {
            sendNative(history, slot, Source.NATIVE, shown, encoded);
        } else if (shown != null && shown.source() != Source.SNAPSHOT) {
            sendNative(history, slot, shown.source(), shown, encoded);
        } else {
            sendNative(setAside, slot, Source.NATIVE, setAside.get(slot.keySuffix()), encoded);
        }
    }

    /** Compares the whole thread with what the topics hold, and sends the difference. */
    private void reconcile(Merge.@Nullable Rollout rollout) {
        List<Slot> slots = state.current == null ? List.of() : thread.slots(state.current, 0, Long.MAX_VALUE);
        Map<String, Published> inHistory = history.all();
        Map<String, Published> inSetAside = setAside.all();
        SavedState saved = state.snapshot();
        Merge merge = saved == null ? null : merge(saved, outlines(slots), rollout, inHistory);
        int index = 0;
        for (Slot slot : slots) {
            Source source = slot.outline() == null
                    ? null
                    : merge == null ? Source.NATIVE : merge.sources().get(index++);
            if (source == null) {
                sendNative(setAside, slot, Source.NATIVE, inSetAside.remove(slot.keySuffix()), null);
            } else {
                sendNative(history, slot, source, inHistory.remove(slot.keySuffix()), null);
            }
        }
        inHistory.forEach(history::retract);
        inSetAside.forEach(setAside::retract);
        state.merge =
                merge == null ? null : new MergeState(merge.report(), merge.warnings(), merge.messageCount(), rollout);
        state.stale = false;
    }

    /** Merges, and sends the snapshot's messages. */
    private Merge merge(
            SavedState saved,
            List<Outline> natives,
            Merge.@Nullable Rollout rollout,
            Map<String, Published> inHistory) {
        List<Slot> slots = thread.slots(StoreTables.SAVED, 0, saved.messages());
        Merge merge = Merge.of(
                new Merge.Saved(outlines(slots), saved.baseIndex(), saved.incomplete(), saved.conflicts()),
                natives,
                rollout);
        for (int s = 0; s < slots.size(); s++) {
            Slot slot = slots.get(s);
            Outline standsFor = merge.standsFor().get(s);
            long version = slot.version()
                    + (standsFor == null ? 0 : Hashes.version(Codec.encode(new Slot(0, "", 0, standsFor))));
            history.publish(
                    slot.keySuffix(),
                    inHistory.remove(slot.keySuffix()),
                    version,
                    Source.SNAPSHOT,
                    () -> Codec.encode(
                            Merge.linked(Codec.decode(entry(StoreTables.SAVED, slot), Message.class), standsFor)));
        }
        return merge;
    }

    private void sendNative(
            PublishedRecords topic, Slot slot, Source source, @Nullable Published before, byte @Nullable [] encoded) {
        topic.publish(slot.keySuffix(), before, slot.version(), source, () -> {
            byte[] stored = encoded != null ? encoded : entry(requireNonNull(state.current), slot);
            if (source == Source.NATIVE) {
                return stored;
            }
            Message.Builder live = Codec.decode(stored, Message.class).edit();
            live.source = source;
            return Codec.encode(live.build());
        });
    }

    private byte[] entry(String generation, Slot slot) {
        return requireNonNull(thread.getEncoded(StoreTables.ENTRIES, new At(generation, slot.position())));
    }

    private static List<Outline> outlines(List<Slot> slots) {
        return slots.stream().map(Slot::outline).filter(Objects::nonNull).toList();
    }
}
