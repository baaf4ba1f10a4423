package dev.turnlog.client;

import org.jspecify.annotations.Nullable;
import dev.turnlog.model.ThreadStatus;

/**
 * What a store durably has of a thread.
 *
 * @param unreadableLines the lines that {@link ThreadStore#loadHistory} leaves out
 */
public record StoredThread(String threadId, @Nullable String cwd, ThreadStatus status, ThreadMetadata metadata, int items, int unreadableLines) {}
