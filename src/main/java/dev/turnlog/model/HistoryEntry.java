package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message, or a note between messages. */
public sealed interface HistoryEntry permits HistoryMessage, HistoryNote {
    String threadId();

    String id();

    @Nullable
    String timestamp();

    /** Its text parts, joined by a blank line. */
    String text();

    List<MessagePart> parts();
}
