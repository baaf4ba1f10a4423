package dev.turnlog.streams.engine;

import dev.turnlog.records.Ancestry;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Receipt;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.rules.turn.Assembly;
import dev.turnlog.support.Inlined;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How far one generation has been read, and what its lines have made so far. */
final class GenerationState {

    Generation generation = new Generation("", "", false, false, Ancestry.NONE, "", "");

    @Inlined
    final AcceptedBytes accepted = new AcceptedBytes();

    @Inlined
    final OpenLine line = new OpenLine();

    @Inlined
    final UnusedLines unused = new UnusedLines();

    Assembly assembly = new Assembly();

    /** The line whose line feed has not arrived. {@link LineSplitter} owns it. */
    static final class OpenLine {
        long lineStart;
        long lineStartChecksum;

        /** How many pieces of it wait in the store. */
        int pieces;

        /** Whether it has gained a closing brace since it was last tried as a whole JSON value. */
        boolean mayBeWhole;

        /** Whether it was a whole value at the end of the file, and so has been handed to the rules already. */
        boolean applied;
    }

    /** The account of the lines that no rule could use. {@link LineApplier} owns it. */
    static final class UnusedLines {
        long unreadableLines;
        List<String> firstUnreadable = new ArrayList<>();

        /** The position that a message in the first unreadable line would have had. */
        @Nullable
        Long firstDamage;

        Map<String, Long> unknownTypes = new TreeMap<>();
    }

    Receipt.FileProgress receipt(String threadId) {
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
    GenerationState summary() {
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
        summary.line.lineStart = line.lineStart;
        summary.line.lineStartChecksum = line.lineStartChecksum;
        summary.line.applied = line.applied;
        summary.assembly.meter.spending = assembly.meter.spending;
        return summary;
    }

    Merge.Rollout forMerge() {
        Long damage = generation.ancestry().missing() != null ? Long.valueOf(0) : unused.firstDamage;
        return new Merge.Rollout(assembly.turns.newestTurnStart, assembly.isRunning(), damage);
    }
}
