package dev.turnlog.rules.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a snapshot's {@code messages} array.
 *
 * @param crossConversation the object that describes a message from another conversation, or a missing node
 */
public record SavedMessage(
        String role,
        String content,
        @Nullable String timestamp,
        @Nullable String id,
        @Nullable String clientMessageId,
        @Nullable String codexAppTurnKey,
        @Nullable String nativeTurnKey,
        @Nullable String replyToRequestId,
        JsonNode crossConversation,
        List<ToolCall> toolCalls,
        List<Attachment> attachments) {

    public record ToolCall(
            @Nullable String id,
            String name,
            String input,
            @Nullable String result) {}

    /**
     * An attachment's type and name. Its bytes are not in the snapshot: cc-web keeps them elsewhere, for a week only.
     */
    public record Attachment(
            @Nullable String mediaType, @Nullable String fileName) {}
}
