package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Source;
import dev.turnlog.rules.RulesVersion;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.ThreadState.MergeState;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Merges a whole thread, compares the result with what the topics hold, and sends the difference. */
final class Reconciliation implements LongWork {
    private final Merge.@Nullable Rollout rollout;
    private final List<Slot> saved;
    private final @Nullable Merge merge;

    /** The key suffixes that belong in each topic. All others there are retracted. */
    private final Set<String> inHistory = new HashSet<>();

    private final Set<String> inSetAside = new HashSet<>();

    private final Deque<Predicate<ThreadUpdate>> phases = new ArrayDeque<>();
    private int nextSaved;
    private long nextPosition;
    private int nextMessage;
    private String nextSuffix = "";

    Reconciliation(ThreadUpdate thread) {
        GenerationState current = thread.current();
        SavedState snapshot = thread.state.snapshot();
        rollout = current == null ? null : current.forMerge();
        if (snapshot == null) {
            saved = List.of();
            merge = null;
        } else {
            var slots = new StoredSlots(thread, StoreTables.SAVED);
            saved = slots;
            merge = Merge.of(
                    new Merge.Saved(
                            slots.outlines(), snapshot.baseIndex(), snapshot.incomplete(), snapshot.conflicts()),
                    thread.state.current == null ? List.of() : new StoredSlots(thread, thread.state.current).outlines(),
                    rollout);
        }
        phases.add(this::sendSaved);
        phases.add(this::sendNatives);
        phases.add(now -> retractOthers(PublishedRecords.history(now), inHistory));
        phases.add(now -> retractOthers(PublishedRecords.setAside(now), inSetAside));
        if (thread.state.tablesStale) {
            phases.addAll(new FactReconciliation().phases());
        }
    }

    @Override
    public boolean advance(ThreadUpdate thread) {
        if (phases.getFirst().test(thread)) {
            phases.removeFirst();
        }
        if (phases.isEmpty()) {
            thread.state.merge = merge == null
                    ? null
                    : new MergeState(merge.report(), merge.warnings(), merge.messageCount(), rollout);
            thread.state.stale = false;
            thread.state.hasOldTurns &= !thread.state.tablesStale || thread.state.rules != RulesVersion.CURRENT;
            thread.state.tablesStale = false;
        }
        return phases.isEmpty();
    }

    private boolean sendSaved(ThreadUpdate thread) {
        PublishedRecords history = PublishedRecords.history(thread);
        for (int end = Math.min(saved.size(), nextSaved + PIECE); nextSaved < end; nextSaved++) {
            Slot slot = saved.get(nextSaved);
            inHistory.add(slot.keySuffix());
            history.sendSaved(slot, requireNonNull(merge).standsFor().get(nextSaved));
        }
        return nextSaved == saved.size();
    }

    private boolean sendNatives(ThreadUpdate thread) {
        var slots = new ArrayList<Slot>();
        String generation = thread.state.current;
        if (generation != null) {
            thread.scan(
                    StoreTables.SLOTS,
                    new At(generation, nextPosition),
                    new At(generation, Long.MAX_VALUE),
                    (key, slot) -> slots.add(slot) && slots.size() < PIECE);
        }
        for (Slot slot : slots) {
            Source source = slot.outline() == null
                    ? null
                    : merge == null ? Source.NATIVE : merge.sources().get(nextMessage++);
            PublishedRecords topic =
                    source == null ? PublishedRecords.setAside(thread) : PublishedRecords.history(thread);
            (source == null ? inSetAside : inHistory).add(slot.keySuffix());
            topic.sendNative(slot, requireNonNullElse(source, Source.NATIVE), topic.get(slot.keySuffix()), null);
            nextPosition = slot.position() + 1;
        }
        return slots.size() < PIECE;
    }

    private boolean retractOthers(PublishedRecords topic, Set<String> kept) {
        Map<String, Published> held = topic.from(nextSuffix, PIECE);
        held.forEach((suffix, published) -> {
            if (!kept.contains(suffix)) {
                topic.retract(suffix, published);
            }
            nextSuffix = suffix + "\0";
        });
        nextSuffix = held.size() < PIECE ? "" : nextSuffix;
        return held.size() < PIECE;
    }
}
