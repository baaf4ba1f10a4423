package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened between messages and is not counted as one; see {@link NoteKind}. Its position places it
 * among the native messages.
 */
public record HistoryNote(
        String threadId,
        String id,
        long position,
        NoteKind kind,
        @Nullable String timestamp,
        @Nullable String turnId,
        String text,
        List<MessagePart> parts)
        implements HistoryEntry {}
