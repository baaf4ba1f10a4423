package dev.turnlog.transcript.codex;

import dev.turnlog.records.Ancestry;
import dev.turnlog.records.Generation;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.Lineage;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Follows the links to the files that a rollout continues, and finds where a fork's copied lines end. */
final class RolloutPlanner implements Layout.Planner {
    private final Catalog catalog;
    private final Headers headers = new Headers();
    private final CopyFinder copies = new CopyFinder(headers);

    RolloutPlanner(Catalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public Optional<Lineage> lineageOf(TranscriptFile file) throws IOException {
        Event.Header header = headers.of(file).orElse(null);
        if (header == null) {
            return Optional.empty();
        }
        var inherited = new ArrayList<TranscriptFile>();
        var awaited = new ArrayList<String>();
        String source = header.copiedFrom();
        boolean revert = CodexLayout.isRevert(file.name());
        String rolloutId = revert ? file.name().fileId() : header.threadId();
        Ancestry ancestry = Ancestry.NONE;
        if (header.base() != null) {
            ancestry = chain(rolloutId, header, inherited, awaited);
        } else if (source != null && !source.equals(header.threadId()) && !revert) {
            CopyFinder.CopiedPart copy = copies.find(file, best(source).orElse(null));
            ancestry = new Ancestry(List.of(), false, null, copy.basis(), copy.end());
            if (!copy.parentPastFork()) {
                awaited.add(source);
            }
            if (!copy.ownTurnSeen()) {
                awaited.add(file.name().fileId());
            }
        }
        var generation =
                new Generation(rolloutId, file.name().plainName(), revert, header.paginated(), ancestry, "", "");
        return Optional.of(
                new Lineage(header.threadId(), generation, List.copyOf(inherited), List.copyOf(awaited), List.of()));
    }

    private Ancestry chain(String rolloutId, Event.Header header, List<TranscriptFile> inherited, List<String> awaited)
            throws IOException {
        var segments = new ArrayList<Ancestry.Segment>();
        var seen = new HashSet<>(Set.of(rolloutId));
        String missing = null;
        for (Event.HistoryBase base = header.base(); base != null && missing == null; ) {
            TranscriptFile next = best(base.rolloutId()).orElse(null);
            if (!seen.add(base.rolloutId()) || seen.size() > Limits.CHAIN_FILES) {
                missing = "the chain of history_base links "
                        + (seen.size() > Limits.CHAIN_FILES ? "is too long" : "loops") + " at rollout "
                        + base.rolloutId();
                segments.clear();
                inherited.clear();
            } else if (next == null || next.length() < base.endOffset()) {
                missing = "rollout " + base.rolloutId() + ", bytes 0 to " + base.endOffset();
                awaited.add(base.rolloutId());
            } else {
                Event.Header nextHeader = headers.of(next).orElseThrow();
                segments.add(
                        0,
                        new Ancestry.Segment(
                                nextHeader.threadId(),
                                base.rolloutId(),
                                next.name().plainName(),
                                base.endOffset()));
                inherited.add(0, next);
                base = nextHeader.base();
            }
        }
        return new Ancestry(segments, header.subagent(), missing, Ancestry.Basis.NONE, 0);
    }

    /** Picks the copy to use: a migrated (paginated) file beats its legacy original, and otherwise the longer wins. */
    private Optional<TranscriptFile> best(String rolloutId) {
        TranscriptFile best = null;
        long bestRank = -1;
        for (TranscriptFile file : catalog.copies(rolloutId)) {
            try {
                Optional<Event.Header> header = headers.of(file);
                long rank =
                        header.isEmpty() ? -1 : file.length() + (header.get().paginated() ? Long.MAX_VALUE / 2 : 0);
                if (rank > bestRank) {
                    best = file;
                    bestRank = rank;
                }
            } catch (IOException unusable) {
                // Skip this copy. The error is reported when the file itself is shipped.
            }
        }
        return Optional.ofNullable(best);
    }
}
