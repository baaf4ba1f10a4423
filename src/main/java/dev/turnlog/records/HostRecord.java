package dev.turnlog.records;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record of the hosts topic, in which shippers and thread stores keep facts about themselves. */
public sealed interface HostRecord {
    /** {@code schemas/Heartbeat.avsc} explains the fields. */
    record Heartbeat(
            String host,
            List<String> homes,
            long at,
            long intervalMillis,
            boolean stopped,
            long files,
            long bytes,
            @Nullable Long lastShippedAt,
            int protocol,
            @Nullable Backlog backlog,
            List<Unreadable> unreadable,
            int unreadableCount,
            @Nullable ShipperMemory memory,
            boolean isFinal)
            implements HostRecord {
        /** Raise this when earlier shippers would mask less, or would not follow an erasure. */
        public static final int PROTOCOL = 1;

        /** Whether its host said that it was done for good, and that was over a day ago. */
        public boolean hasLeft(Instant now) {
            return isFinal && now.toEpochMilli() - at > Duration.ofDays(1).toMillis();
        }
    }

    /** A file, a folder or a pattern that a shipper was given and cannot read. */
    record Unreadable(String path, String cause) {}

    /** What a shipper's files hold of a thread, in answer to a {@link Receipt.FileQuestion}. */
    record FileAnswer(String questionId, String threadId, Extent extent) implements HostRecord {}

    /** The last entry that was shipped from one list of prompts, and a hash of the erasures after which entries were sent again. */
    record PromptMark(String promptId, String resent) implements HostRecord {}

    /** A {@code ThreadStore} has taken over writing a thread, which fences all writers with a lower epoch. */
    record WriterClaim(String threadId, long epoch) implements HostRecord {}
}
