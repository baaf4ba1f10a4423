package dev.turnlog.client;

import dev.turnlog.model.ThreadStatus;
import org.jspecify.annotations.Nullable;

/**
 * A summary of what a {@link ThreadStore} has durably stored of a thread.
 *
 * @param unreadableLines the number of lines that {@link ThreadStore#loadHistory} leaves out
 */
public record StoredThread(
        String threadId,
        @Nullable String cwd,
        ThreadStatus status,
        ThreadMetadata metadata,
        int items,
        int unreadableLines) {}
