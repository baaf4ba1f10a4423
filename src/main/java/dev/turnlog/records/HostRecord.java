package dev.turnlog.records;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What shippers write about themselves. */
public sealed interface HostRecord {
    record Heartbeat(
            String host,
            List<String> homes,
            long at,
            long intervalMillis,
            boolean stopped,
            long files,
            long bytes,
            @Nullable Long lastShippedAt)
            implements HostRecord {}

    /** The last entry that was shipped from one {@code history.jsonl}. */
    record PromptMark(String promptId) implements HostRecord {}

    /** A thread store has taken over a thread from all writers with a lower epoch. */
    record WriterClaim(String threadId, long epoch) implements HostRecord {}
}
