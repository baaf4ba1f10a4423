package dev.turnlog.client;

import dev.turnlog.model.ThreadStatus;
import org.jspecify.annotations.Nullable;

/**
 * What a store durably has of a thread.
 *
 * @param unreadableLines the lines that {@link ThreadStore#loadHistory} leaves out
 */
public record StoredThread(
        String threadId,
        @Nullable String cwd,
        ThreadStatus status,
        ThreadMetadata metadata,
        int items,
        int unreadableLines) {}
