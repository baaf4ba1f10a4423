package dev.turnlog.streams.engine;

import dev.turnlog.records.Ancestry;
import dev.turnlog.records.FileState;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Receipt;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.rules.turn.Assembly;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far one generation has been read, and what its lines have made so far. */
final class GenerationState {
    private static final int HOSTS = 16;

    /** Of two copies of one file the longer counts. The rest only makes the order total. */
    static final Comparator<GenerationState> ORDER = Comparator.comparing(
                    (GenerationState state) -> state.generation, Generation.ORDER)
            .thenComparingLong(state -> state.offset)
            .thenComparingLong(state -> state.checksum)
            .thenComparing(state -> state.generation.id());

    Generation generation = new Generation("", "", false, false, Ancestry.NONE, "", "");
    long offset;
    long checksum;
    long lineStart;
    long lineStartChecksum;
    int pieces;
    boolean mayBeWhole;
    boolean applied;
    boolean atEnd;
    boolean reachedEnd;
    int parked;
    long stalls;
    long writerEpoch;
    List<FileState> files = new ArrayList<>();
    long unreadableLines;
    List<String> firstUnreadable = new ArrayList<>();

    @Nullable
    Long firstDamage;

    Map<String, Long> unknownTypes = new TreeMap<>();
    Assembly assembly = new Assembly();

    void seenAs(FileState file) {
        files.removeIf(old -> old.sighting().host().equals(file.sighting().host()));
        if (files.size() == HOSTS) {
            files.remove(0);
        }
        files.add(file);
    }

    Receipt.FileProgress progress(String threadId) {
        return new Receipt.FileProgress(threadId, generation, offset, checksum, atEnd, stalls, files);
    }

    Merge.Rollout forMerge() {
        Long damage = generation.ancestry().missing() != null ? Long.valueOf(0) : firstDamage;
        return new Merge.Rollout(assembly.turns.newestTurnStart, assembly.isRunning(), damage);
    }
}
