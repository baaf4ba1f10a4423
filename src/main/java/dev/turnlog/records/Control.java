package dev.turnlog.records;

import org.jspecify.annotations.Nullable;

/** A record of the control topic, which tells the processor of its partition to do something. */
public sealed interface Control {
    record RebuildRequest(Scope scope, @Nullable String threadId, boolean skipUnknown) implements Control {
        public static final RebuildRequest OUTDATED = new RebuildRequest(Scope.OUTDATED, null, false);
        public static final RebuildRequest ALL = new RebuildRequest(Scope.ALL, null, false);

        public static RebuildRequest of(String threadId, boolean skipUnknown) {
            return new RebuildRequest(Scope.THREAD, threadId, skipUnknown);
        }

        /** Requests with one key mean the same, so compaction loses none. */
        public String key(int partition) {
            return Keys.ofPartition(partition, "rebuild/" + (threadId == null ? scope : threadId + "/" + skipUnknown));
        }
    }

    enum Scope {
        OUTDATED,
        ALL,
        THREAD
    }

    record RebuildStep(long number) implements Control {}

    record ThreadStep(String threadId) implements Control {}

    record ErasureStep(int partition) implements Control {}

    record InputSeen(long before) implements Control {}
}
