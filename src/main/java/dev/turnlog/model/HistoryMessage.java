package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message with all its content. A display should key it by {@code nativeId}, or by {@code id} if that is null, so
 * that the snapshot's copy of a message replaces the live copy that was shown first.
 *
 * @param position its sort key. The canonical view sorts by {@code source} and then by this, the native view by this
 *     alone.
 * @param nativeId for a snapshot message, the id of the same message in the rollout
 * @param nativePosition for a snapshot message, the position of the same message in the rollout
 * @param origin for a reply from another agent or conversation, a JSON object with what is known of its sender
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

    /** Returns a copy with all its parts in memory, which stays valid after its {@link Conversation} has ended. */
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
