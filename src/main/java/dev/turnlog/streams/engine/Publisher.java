package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Source;
import dev.turnlog.records.Message;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.streams.engine.NativeEntries.EntryEdit;
import dev.turnlog.streams.engine.ThreadState.MergeState;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import dev.turnlog.support.Hashes;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides where each message belongs. Most changes are sent as they come; the rest wait for the file's end. */
final class Publisher {
    private final ThreadUpdate thread;
    private final ThreadState state;
    private final PublishedRecords published;
    private @Nullable EntryEdit open;

    Publisher(ThreadUpdate thread) {
        this.thread = thread;
        this.state = thread.state;
        this.published = new PublishedRecords(thread);
    }

    /** Sends a range's changes, unless the merge has to be decided again. The open message waits for the file's end. */
    void changed(String generation, List<EntryEdit> edits) {
        if (!generation.equals(state.current)) {
            return;
        }
        state.stale |= state.snapshot() != null && edits.stream().anyMatch(EntryEdit::reshapes);
        if (state.stale) {
            return;
        }
        var kept = new HashSet<String>();
        edits.forEach(edit -> kept.add(edit.after == null ? "" : edit.after.keySuffix()));
        long openPosition = thread.generation(generation).assembly.openPosition();
        for (EntryEdit edit : edits) {
            if (edit.before != null && !kept.contains(edit.before.keySuffix())) {
                Topic topic = edit.before.outline() == null ? Topic.SET_ASIDE : Topic.HISTORY;
                published.retract(topic, edit.before.keySuffix(), published.published(topic, edit.before.keySuffix()));
            }
            if (edit.after != null && edit.after.position() == openPosition) {
                open = edit;
            } else if (edit.after != null) {
                update(edit.after, edit.encoded);
            }
        }
    }

    /** Makes the output whole: the greatest generation, merged, and the head last. */
    void settle() {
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
                    ThreadUpdate.key("slot", requireNonNull(state.current), current.assembly.openPosition()),
                    Slot.class);
            if (slot != null) {
                update(slot, null);
            }
        }
        new HeadPublisher(thread, whole).publish();
    }

    /** Sends an entry to where it already is, or would be without a snapshot. */
    private void update(Slot slot, byte @Nullable [] encoded) {
        Published shown = slot.outline() == null ? null : published.published(Topic.HISTORY, slot.keySuffix());
        if (slot.outline() != null && state.merge == null) {
            sendNative(Topic.HISTORY, slot, Source.NATIVE, shown, encoded);
        } else if (shown != null && shown.source() != Source.SNAPSHOT) {
            sendNative(Topic.HISTORY, slot, shown.source(), shown, encoded);
        } else {
            sendNative(
                    Topic.SET_ASIDE,
                    slot,
                    Source.NATIVE,
                    published.published(Topic.SET_ASIDE, slot.keySuffix()),
                    encoded);
        }
    }

    private void reconcile(Merge.@Nullable Rollout rollout) {
        List<Slot> slots = state.current == null ? List.of() : thread.slots(state.current, 0, Long.MAX_VALUE);
        Map<String, Published> history = published.published(Topic.HISTORY);
        Map<String, Published> setAside = published.published(Topic.SET_ASIDE);
        SavedState saved = state.snapshot();
        Merge merge = saved == null ? null : merge(saved, outlines(slots), rollout, history);
        int index = 0;
        for (Slot slot : slots) {
            Source source = slot.outline() == null
                    ? null
                    : merge == null ? Source.NATIVE : merge.sources().get(index++);
            if (source == null) {
                sendNative(Topic.SET_ASIDE, slot, Source.NATIVE, setAside.remove(slot.keySuffix()), null);
            } else {
                sendNative(Topic.HISTORY, slot, source, history.remove(slot.keySuffix()), null);
            }
        }
        history.forEach((suffix, gone) -> published.retract(Topic.HISTORY, suffix, gone));
        setAside.forEach((suffix, gone) -> published.retract(Topic.SET_ASIDE, suffix, gone));
        state.merge =
                merge == null ? null : new MergeState(merge.report(), merge.warnings(), merge.messageCount(), rollout);
        state.stale = false;
    }

    /** Merges, and sends the snapshot's messages. */
    private Merge merge(
            SavedState saved, List<Outline> natives, Merge.@Nullable Rollout rollout, Map<String, Published> history) {
        List<Slot> slots = thread.slots(ThreadUpdate.SAVED, 0, saved.messages());
        Merge merge = Merge.of(
                new Merge.Saved(outlines(slots), saved.baseIndex(), saved.incomplete(), saved.conflicts()),
                natives,
                rollout);
        for (int s = 0; s < slots.size(); s++) {
            Slot slot = slots.get(s);
            Outline standsFor = merge.standsFor().get(s);
            long version = slot.version()
                    + (standsFor == null ? 0 : Hashes.version(Codec.encode(new Slot(0, "", 0, standsFor))));
            published.publish(
                    Topic.HISTORY,
                    slot.keySuffix(),
                    history.remove(slot.keySuffix()),
                    version,
                    Source.SNAPSHOT,
                    () -> Codec.encode(
                            Merge.linked(Codec.decode(entry(ThreadUpdate.SAVED, slot), Message.class), standsFor)));
        }
        return merge;
    }

    private void sendNative(
            Topic topic, Slot slot, Source source, @Nullable Published before, byte @Nullable [] encoded) {
        published.publish(topic, slot.keySuffix(), before, slot.version(), source, () -> {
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
        return requireNonNull(thread.bytes(ThreadUpdate.key("entry", generation, slot.position())));
    }

    private static List<Outline> outlines(List<Slot> slots) {
        return slots.stream().map(Slot::outline).filter(Objects::nonNull).toList();
    }
}
