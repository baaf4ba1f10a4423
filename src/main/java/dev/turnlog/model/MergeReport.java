package dev.turnlog.model;

import org.jspecify.annotations.Nullable;

/**
 * How a thread's rollout and snapshot were merged.
 *
 * @param reason why the history is the snapshot alone, as a warning code, or null
 * @param earlier the number of native messages that were placed before the snapshot
 * @param omitted the number of native messages that the snapshot skips, and that are therefore left out
 * @param unsaved the number of native messages after the snapshot's end that are left out because they are not live
 */
public record MergeReport(MergeMode mode, @Nullable String reason, int earlier, int omitted, int unsaved) {
    public static final MergeReport NATIVE_ONLY = new MergeReport(MergeMode.NATIVE_ONLY, null, 0, 0, 0);

    public enum MergeMode {
        NATIVE_ONLY,
        SNAPSHOT_ONLY,
        MERGED
    }
}
