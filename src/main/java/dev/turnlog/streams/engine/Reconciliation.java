package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Source;
import dev.turnlog.rules.RulesVersion;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Merges a whole thread, compares the result with what the topics hold, and sends the difference. */
final class Reconciliation implements LongWork {
    private final Merge.@Nullable Rollout rollout;
    private final List<Slot> saved;
    private final List<Slot> natives;
    private final @Nullable Merge merge;

    private final Placing placing = new Placing();
    private final Deque<Predicate<ThreadUpdate>> phases = new ArrayDeque<>();
    private int nextSaved;
    private long nextPosition;
    private int nextMessage;
    private String nextSuffix = "";

    Reconciliation(ThreadUpdate thread) {
        GenerationState current = thread.current();
        SavedState snapshot = thread.state.snapshot();
        rollout = current == null ? null : current.forMerge();
        saved = snapshot == null ? List.of() : new StoredSlots(thread, StoreTables.SAVED);
        natives = snapshot == null || thread.state.current == null
                ? List.of()
                : new StoredSlots(thread, thread.state.current);
        merge = snapshot == null
                ? null
                : Merge.of(snapshot.forMerge(Slot.outlines(saved)), Slot.outlines(natives), rollout);
        phases.add(this::sendSaved);
        phases.add(this::sendNatives);
        phases.add(now -> retractOthers(PublishedRecords.history(now), placing.inHistory));
        phases.add(now -> retractOthers(PublishedRecords.setAside(now), placing.inSetAside));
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
            thread.state.merged(merge, rollout);
            if (merge != null && Math.max(saved.size(), natives.size()) <= RecentThreads.MESSAGES) {
                thread.lastMerge = new LastMerge(saved, natives, merge);
            }
            thread.state.hasOldTurns &= !thread.state.tablesStale || thread.state.rules != RulesVersion.CURRENT;
            thread.state.tablesStale = false;
        }
        return phases.isEmpty();
    }

    private boolean sendSaved(ThreadUpdate thread) {
        for (int end = Math.min(saved.size(), nextSaved + PIECE); nextSaved < end; nextSaved++) {
            placing.sendSaved(
                    thread,
                    saved.get(nextSaved),
                    requireNonNull(merge).standsFor().get(nextSaved));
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
            placing.sendNative(thread, slot, source);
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
