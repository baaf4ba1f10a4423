package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One part of a message, with its full content: text, reasoning, an image or a tool call. */
public sealed interface MessagePart {
    record TextPart(String text) implements MessagePart {}

    record ReasoningPart(String text) implements MessagePart {}

    /** An image, whose bytes {@link Conversation#image} returns by hash. One known only by its path has no hash. */
    record ImagePart(
            @Nullable String mediaType,
            @Nullable String sha256,
            @Nullable String path) implements MessagePart {}

    /**
     * A tool call with its result.
     *
     * @param output null while the call has no result
     * @param children if this call ran a script (Codex's "code mode"), the tool calls that the script made
     */
    record ToolPart(
            String callId,
            String name,
            String input,
            @Nullable String output,
            List<ImagePart> images,
            List<ToolPart> children)
            implements MessagePart {}
}
