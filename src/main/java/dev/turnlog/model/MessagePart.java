package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A part of a message, with nothing cut. */
public sealed interface MessagePart {
    record TextPart(String text) implements MessagePart {}

    record ReasoningPart(String text) implements MessagePart {}

    /** {@link Conversation#image} has the bytes. An image that is known only by its path has no hash. */
    record ImagePart(
            @Nullable String mediaType,
            @Nullable String sha256,
            @Nullable String path) implements MessagePart {}

    /**
     * A tool call.
     *
     * @param output null while it has no result
     * @param children in code mode, the calls that its script made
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
