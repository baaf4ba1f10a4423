package dev.turnlog.engine.store;

import dev.turnlog.history.RulesVersion;
import dev.turnlog.history.merge.Merge;
import dev.turnlog.model.MergeReport;
import dev.turnlog.model.Warning;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Payload;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Title;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.records.avro.FormerValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is stored once for each thread. {@code schemas/ThreadState.avsc} explains the fields. */
public final class ThreadState {
    public List<String> generations = new ArrayList<>();

    public @Nullable String current;

    public Phase phase = Phase.FOLLOWING;

    public Map<String, ByteBuffer> hotRows = Map.of();
    public List<Title> titles = new ArrayList<>();
    public List<Extent.FileLength> closures = new ArrayList<>();
    public List<Arriving> arriving = new ArrayList<>();

    public @Nullable SavedState saved;

    public @Nullable MergeState merge;

    public long historySum;
    public long setAsideSum;
    public long headVersion;
    public long tallyVersion;
    public int rules = RulesVersion.CURRENT;
    public long build;
    public List<Long> discarded = new ArrayList<>();
    public StatusRecord.@Nullable ThreadTrouble trouble;
    public boolean skipsUnknown;

    public long firstDeferred;
    public long nextDeferred;
    public boolean announced;
    public boolean hasSnapshotLetter;

    public List<String> reverted = new ArrayList<>();
    public long revertedVersion;
    public boolean hasOldTurns;

    public record Arriving(SnapshotVersion version, int chunks) {}

    public record SavedState(
            SnapshotVersion version,
            @Nullable String sessionId,
            @Nullable Payload title,
            @Nullable Long baseIndex,
            boolean incomplete,
            int messages,
            List<String> conflicts,
            @Nullable String shortTitle,
            String agent) {
        public Merge.Saved forMerge(List<Outline> outlines) {
            return new Merge.Saved(outlines, baseIndex, incomplete, conflicts);
        }
    }

    public record MergeState(
            MergeReport report, List<Warning> warnings, int messageCount, Merge.@Nullable Rollout rollout) {}

    public static ThreadState decode(byte[] stored) {
        ThreadState state = Codec.decode(stored, ThreadState.class);
        Codec.former(stored, ThreadState.class).ifPresent(flags -> state.phase = phaseOf(flags));
        return state;
    }

    /** Releases before 0.3.0 stored flags. */
    private static Phase phaseOf(FormerValue flags) {
        if (flags.isSet("storing")) {
            return Phase.STORING_SNAPSHOT;
        } else if (flags.isSet("reconciling")) {
            return Phase.COMPARING;
        }
        return flags.isSet("stale") || flags.isSet("tablesStale") ? Phase.COMPARISON_DUE : Phase.FOLLOWING;
    }

    public void requireMerge() {
        phase = phase == Phase.FOLLOWING ? Phase.MERGE_DUE : phase;
    }

    /** A snapshot without messages counts as none. */
    public @Nullable SavedState snapshot() {
        return saved != null && saved.messages() > 0 ? saved : null;
    }

    /** Notes that the topics have the whole thread. There is no merge without a snapshot. */
    public void merged(@Nullable Merge result, Merge.@Nullable Rollout rollout) {
        merge = result == null
                ? null
                : new MergeState(result.report(), result.warnings(), result.messageCount(), rollout);
        phase = Phase.FOLLOWING;
    }

    /** Whether its input is only acknowledged, and left for the next rebuild. */
    public boolean isStopped() {
        return trouble != null && trouble.kind().stopsThread();
    }

    /** Whether work on it is spread over several transactions. Until that ends, its further input waits in the store. */
    public boolean isUnfinished() {
        return phase.takesSteps() || firstDeferred < nextDeferred;
    }

    /** Takes all that another build made of the input. What has been published stays on record, to be compared with it. */
    public void switchTo(ThreadState rebuilt) {
        discarded.add(build);
        build = rebuilt.build;
        rules = rebuilt.rules;
        generations = rebuilt.generations;
        current = rebuilt.current;
        titles = rebuilt.titles;
        closures = rebuilt.closures;
        arriving = rebuilt.arriving;
        saved = rebuilt.saved;
        skipsUnknown = rebuilt.skipsUnknown;
        hasSnapshotLetter |= rebuilt.hasSnapshotLetter;
        phase = Phase.COMPARISON_DUE;
    }
}
