package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole message. A client keys it by {@code nativeId}, else by {@code id}, so that a saved message takes its live
 * one's place.
 *
 * @param position with {@code source} before it, its sort key in the canonical view; alone, in the native view
 * @param nativePosition for a snapshot message, the position of the native one that it stands for
 * @param origin for a reply, a JSON object with what is known of its sender
 */
public record HistoryMessage(
        String threadId,
        String id,
        String role,
        Source source,
        long position,
        @Nullable String timestamp,
        @Nullable String turnId,
        @Nullable String nativeId,
        @Nullable Long nativePosition,
        @Nullable String nativeTurnKey,
        @Nullable String codexAppTurnKey,
        @Nullable String replyToRequestId,
        @Nullable String origin,
        @Nullable MessageStatus status,
        @Nullable Usage usage,
        String text,
        List<MessagePart> parts)
        implements HistoryEntry {

    /** A copy that holds all its parts, and so outlives the {@link Conversation} that it came from. */
    public HistoryMessage detached() {
        return new HistoryMessage(
                threadId,
                id,
                role,
                source,
                position,
                timestamp,
                turnId,
                nativeId,
                nativePosition,
                nativeTurnKey,
                codexAppTurnKey,
                replyToRequestId,
                origin,
                status,
                usage,
                text,
                List.copyOf(parts));
    }
}
