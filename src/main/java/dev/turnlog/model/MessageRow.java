package dev.turnlog.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A row of the table of messages: one message of the canonical history, without its parts. */
public record MessageRow(
        String threadId,
        String messageId,
        String sortKey,
        String role,
        Source source,
        @Nullable String turnId,
        @Nullable Instant sentAt,
        @Nullable MessageStatus status,
        boolean isReply,
        boolean inherited,
        String text,
        long textChars)
        implements TableRow {

    @Override
    public String key() {
        return threadId + "/" + messageId;
    }
}
