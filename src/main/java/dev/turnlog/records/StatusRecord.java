package dev.turnlog.records;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the processors tell operators through the status topic. It holds no text of any thread. */
public sealed interface StatusRecord {
    record PartitionStatus(
            int partition, int rules, boolean busy, long recordsRead, long records, long threadsSwitched, long threads)
            implements StatusRecord {}

    record ThreadTrouble(
            String threadId,
            TroubleKind kind,
            String cause,
            @Nullable String letterKey) implements StatusRecord {
        public static String key(String threadId) {
            return threadId + "/trouble";
        }
    }

    record UnfinishedThread(String threadId) implements StatusRecord {
        public static String key(String threadId) {
            return threadId + "/unfinished";
        }
    }

    record ErasedThread(String threadId, boolean wiping, boolean held, boolean late) implements StatusRecord {
        public static String key(String threadId) {
            return threadId + "/erased";
        }
    }

    record SegmentTime(@Nullable String before) implements StatusRecord {
        public static final String KEY = Keys.ofPartition(0, "segment-time");
    }

    enum TroubleKind {
        /** The thread has a record that a newer turnlog may have written. */
        HELD_BACK,
        /** One of its records made a rule fail. */
        QUARANTINED,
        /** The input topics have lost some of its bytes, so it keeps the history that it had. */
        NOT_REBUILT;

        /** Whether the thread's input is left for its next rebuild. */
        public boolean stopsThread() {
            return this != NOT_REBUILT;
        }

        public String code() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
