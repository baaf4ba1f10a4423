package dev.turnlog.engine.thread;

import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.engine.store.Slot;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.history.HistoryStore;
import dev.turnlog.history.Survival;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Message;
import dev.turnlog.records.Rewrite;
import dev.turnlog.secret.Masks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the rewrites of a thread's files that have cost it a message or a call. */
public record RewriteSearch(OpenThread thread) {
    private static final long NOTHING_LOST = -1;

    /** A file that does not count, as when another host has a longer copy, has changed nothing that was published. */
    public List<Rewrite> rewrites() {
        var replacements = new ArrayList<Map.Entry<GenerationState, GenerationState>>();
        Set<List<Object>> counted = Versions.counted(Rewrites.survivors(
                        Versions.whole(thread),
                        new Versions(thread),
                        (earlier, later) -> replacements.add(Map.entry(earlier, later))))
                .stream()
                .map(RewriteSearch::fileOf)
                .collect(Collectors.toSet());
        return replacements.stream()
                .filter(pair -> counted.contains(fileOf(pair.getKey())) && loses(pair.getKey(), pair.getValue()))
                .map(pair -> new Rewrite(
                        Instant.ofEpochMilli(
                                Math.max(pair.getKey().accepted.modified, pair.getValue().accepted.firstModified)),
                        Excerpt.cut(pair.getValue().generation.owner(), Excerpt.CHARS),
                        pair.getKey().generation.id()))
                .toList();
    }

    private static List<Object> fileOf(GenerationState copy) {
        return Rewrites.fileOf(copy.generation, copy.accepted);
    }

    /** The later copy may be half written, so the search goes on from the last loss as that grows. */
    private boolean loses(GenerationState earlier, GenerationState later) {
        String pair = earlier.generation.id() + earlier.accepted.offset + later.generation.id();
        long from = thread.firstLosses.getOrDefault(pair, 0L);
        long loss = from == NOTHING_LOST
                ? from
                : firstLoss(thread.generation(earlier.generation.id()), thread.generation(later.generation.id()), from);
        thread.firstLosses.put(pair, loss);
        return loss != NOTHING_LOST;
    }

    private long firstLoss(OpenGeneration earlier, OpenGeneration later, long from) {
        for (long position = from; position < earlier.state.history.nextPosition; position++) {
            Slot slot = messageAt(earlier, position);
            if (slot != null && !survives(slot, earlier, later)) {
                return position;
            }
        }
        return NOTHING_LOST;
    }

    private @Nullable Slot messageAt(OpenGeneration copy, @Nullable Long position) {
        Slot slot = position == null ? null : thread.rows.get(StoreTables.SLOTS, new StoreTables.At(copy.id, position));
        return slot == null || slot.outline() == null ? null : slot;
    }

    private boolean survives(Slot slot, OpenGeneration earlier, OpenGeneration later) {
        Slot other = messageAt(later, later.mark(HistoryStore.Index.MESSAGE_ID, slot.id()));
        if (other != null && other.version() == slot.version() && slot.version() != Slot.CHANGING) {
            return true;
        }
        var before = (Message) earlier.entries.stored(slot.position()).entry();
        if (other == null) {
            return Survival.isUndone(before, later);
        }
        var after = (Message) later.entries.stored(other.position()).entry();
        var survival = new Survival(!later.state.generation.hasMasksOfItsForerunner(), Masks::areOnlyDifference);
        return survival.ofMessage(before, after)
                || (slot.version() == Slot.CHANGING
                        && survival.ofGrownMessage(before, after, earlier, earlier.state.history.nextCall(), later));
    }
}
