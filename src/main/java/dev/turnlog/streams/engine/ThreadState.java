package dev.turnlog.streams.engine;

import dev.turnlog.model.MergeReport;
import dev.turnlog.model.Warning;
import dev.turnlog.records.Payload;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Title;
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

    record Arriving(SnapshotVersion version, int chunks) {}

    record SavedState(
            SnapshotVersion version,
            @Nullable String sessionId,
            @Nullable Payload title,
            @Nullable Long baseIndex,
            boolean incomplete,
            int messages,
            List<String> conflicts) {}

    record MergeState(MergeReport report, List<Warning> warnings, int messageCount, Merge.@Nullable Rollout rollout) {}

    /** A snapshot without messages counts as none. */
    @Nullable
    SavedState snapshot() {
        return saved != null && saved.messages() > 0 ? saved : null;
    }
}
