package dev.turnlog.records;

import dev.turnlog.model.NoteKind;
import org.jspecify.annotations.Nullable;

/** Something that happened between messages, such as a rollback or injected context. It is not counted as a message. */
public record Note(
        String threadId,
        String id,
        long position,
        NoteKind kind,
        @Nullable String timestamp,
        @Nullable String turnId,
        Page body)
        implements Entry {}
