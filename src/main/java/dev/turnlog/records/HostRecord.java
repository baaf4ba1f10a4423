package dev.turnlog.records;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record of the hosts topic, in which shippers and thread stores keep facts about themselves. */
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

    /** A {@code ThreadStore} has taken over writing a thread, which fences all writers with a lower epoch. */
    record WriterClaim(String threadId, long epoch) implements HostRecord {}
}
