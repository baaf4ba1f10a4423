package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A compaction, a rollback, a user's shell command, an injected item or the like. Its position is a native one. */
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
