package dev.turnlog.engine.store;

import dev.turnlog.history.HistoryState;
import dev.turnlog.history.merge.Merge;
import dev.turnlog.records.Ancestry;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Receipt;
import dev.turnlog.support.Inlined;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far one generation has been read, and what its lines have made so far. */
public final class GenerationState {

    public Generation generation = new Generation("", "", false, false, Ancestry.NONE, "", "");

    @Inlined
    public final AcceptedBytes accepted = new AcceptedBytes();

    @Inlined
    public final OpenLine line = new OpenLine();

    @Inlined
    public final UnusedLines unused = new UnusedLines();

    public HistoryState history = new HistoryState();

    public String agent = "";

    public int additions;

    public int additionRows;

    public Trail trailEnd = Trail.EMPTY;
    public long storedCalls;

    /** The line whose line feed has not arrived.  */
    public static final class OpenLine {
        public long lineStart;
        public long lineStartChecksum;

        /** How many pieces of it wait in the store. */
        public int pieces;

        /** Whether it has gained a closing brace since it was last tried as a whole JSON value. */
        public boolean mayBeWhole;

        /** Whether it was a whole value at the end of the file, and so has been handed to the rules already. */
        public boolean applied;
    }

    /** The account of the lines that no rule could use.  */
    public static final class UnusedLines {
        public long unreadableLines;
        public List<String> firstUnreadable = new ArrayList<>();

        /** The position that a message in the first unreadable line would have had. */
        public @Nullable Long firstDamage;

        public Map<String, Long> unknownTypes = new TreeMap<>();
    }

    public Receipt.FileProgress receipt(String threadId) {
        return new Receipt.FileProgress(
                threadId,
                generation,
                accepted.offset,
                accepted.checksum,
                accepted.atEnd,
                accepted.stalls,
                accepted.files);
    }

    /**
     * A copy with only what ranking it and summing its usage need. Each revert lengthens the list of inherited files, so the
     * whole states of a thread with hundreds would be far too much to read for every line.
     */
    public GenerationState summary() {
        Ancestry all = generation.ancestry();
        var summary = new GenerationState();
        summary.generation = new Generation(
                generation.rolloutId(),
                "",
                generation.revert(),
                generation.migrated(),
                new Ancestry(
                        List.of(new Ancestry.Segment("", "", "", all.length())),
                        all.context(),
                        all.missing(),
                        all.basis(),
                        all.copiedEnd()),
                generation.owner(),
                generation.copy());
        summary.accepted.offset = accepted.offset;
        summary.accepted.checksum = accepted.checksum;
        summary.accepted.reachedEnd = accepted.reachedEnd;
        summary.accepted.files = accepted.files;
        summary.accepted.modified = accepted.modified;
        summary.accepted.firstModified = accepted.firstModified;
        summary.line.lineStart = line.lineStart;
        summary.line.lineStartChecksum = line.lineStartChecksum;
        summary.line.applied = line.applied;
        summary.history.spent = history.spent;
        return summary;
    }

    public Merge.Rollout forMerge() {
        Long damage = generation.ancestry().missing() != null ? Long.valueOf(0) : unused.firstDamage;
        return new Merge.Rollout(history.newestTurnStart, history.isRunning(), damage);
    }
}
