package dev.turnlog.streams.engine;

import dev.turnlog.model.MergeReport;
import dev.turnlog.model.Warning;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Payload;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Title;
import dev.turnlog.rules.RulesVersion;
import dev.turnlog.rules.merge.Merge;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is stored once for each thread. {@code schemas/ThreadState.avsc} explains the fields. */
final class ThreadState {
    List<String> generations = new ArrayList<>();

    @Nullable
    String current;

    boolean stale;
    List<Title> titles = new ArrayList<>();
    List<Arriving> arriving = new ArrayList<>();

    @Nullable
    SavedState saved;

    @Nullable
    MergeState merge;

    long historySum;
    long setAsideSum;
    long headVersion;
    long tallyVersion;
    int rules = RulesVersion.CURRENT;
    long build;
    List<Long> discarded = new ArrayList<>();
    StatusRecord.@Nullable ThreadTrouble trouble;
    boolean skipsUnknown;

    @Nullable
    SnapshotVersion storing;

    boolean reconciling;
    long firstDeferred;
    long nextDeferred;
    boolean announced;
    boolean hasSnapshotLetter;
    boolean tablesStale;
    List<String> reverted = new ArrayList<>();
    long revertedVersion;
    boolean hasOldTurns;

    record Arriving(SnapshotVersion version, int chunks) {}

    record SavedState(
            SnapshotVersion version,
            @Nullable String sessionId,
            @Nullable Payload title,
            @Nullable Long baseIndex,
            boolean incomplete,
            int messages,
            List<String> conflicts,
            @Nullable String shortTitle) {
        Merge.Saved forMerge(List<Outline> outlines) {
            return new Merge.Saved(outlines, baseIndex, incomplete, conflicts);
        }
    }

    record MergeState(MergeReport report, List<Warning> warnings, int messageCount, Merge.@Nullable Rollout rollout) {}

    /** A snapshot without messages counts as none. */
    @Nullable
    SavedState snapshot() {
        return saved != null && saved.messages() > 0 ? saved : null;
    }

    /** Notes that the topics have the whole thread. There is no merge without a snapshot. */
    void merged(@Nullable Merge result, Merge.@Nullable Rollout rollout) {
        merge = result == null
                ? null
                : new MergeState(result.report(), result.warnings(), result.messageCount(), rollout);
        stale = false;
    }

    /** Whether its input is only acknowledged, and left for the next rebuild. */
    boolean isStopped() {
        return trouble != null && trouble.kind().stopsThread();
    }

    /** Whether work on it is spread over several transactions. Until that ends, its further input waits in the store. */
    boolean isUnfinished() {
        return storing != null || reconciling || firstDeferred < nextDeferred;
    }

    /** Takes all that another build made of the input. What has been published stays on record, to be compared with it. */
    void switchTo(ThreadState rebuilt) {
        discarded.add(build);
        build = rebuilt.build;
        rules = rebuilt.rules;
        generations = rebuilt.generations;
        current = rebuilt.current;
        titles = rebuilt.titles;
        arriving = rebuilt.arriving;
        saved = rebuilt.saved;
        skipsUnknown = rebuilt.skipsUnknown;
        hasSnapshotLetter |= rebuilt.hasSnapshotLetter;
        storing = null;
        reconciling = false;
        stale = true;
        tablesStale = true;
    }
}
