package dev.turnlog.rules.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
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

    /** A hash of all fields, by which an entry is known again in the next save. */
    public long digest() {
        var digest = new Hashes.OfTexts()
                .add(role)
                .add(content)
                .add(timestamp)
                .add(id)
                .add(clientMessageId)
                .add(codexAppTurnKey)
                .add(nativeTurnKey)
                .add(replyToRequestId)
                .add(Json.text(crossConversation));
        toolCalls.forEach(
                call -> digest.add(call.id).add(call.name).add(call.input).add(call.result));
        attachments.forEach(attachment -> digest.add(attachment.mediaType).add(attachment.fileName));
        // UTF-8 makes all lone surrogates alike, but the merge tells them apart.
        return 31 * (31 * digest.value() + toolCalls.size()) + content.hashCode();
    }

    /** The message itself, its tool calls and its attachments, as a measure of the work to store it. */
    public int parts() {
        return 1 + toolCalls.size() + attachments.size();
    }

    public long chars() {
        return content.length()
                + toolCalls.stream()
                        .mapToLong(call -> call.input.length() + (call.result == null ? 0L : call.result.length()))
                        .sum();
    }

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
