package dev.turnlog.model;

import org.jspecify.annotations.Nullable;

/** What the merge made of a thread. */
public record MergeReport(MergeMode mode, @Nullable String reason, int earlier, int omitted, int unsaved) {
    public static final MergeReport NATIVE_ONLY = new MergeReport(MergeMode.NATIVE_ONLY, null, 0, 0, 0);

    public enum MergeMode {
        NATIVE_ONLY,
        SNAPSHOT_ONLY,
        MERGED
    }
}
