package dev.turnlog.records;

import org.jspecify.annotations.Nullable;

/**
 * A piece of a message: text, reasoning, an image, a tool call or a result. Earlier parts are never rewritten, so a
 * result that comes late is a part of its own, which names its call.
 */
public sealed interface Part {
    record Text(Payload text) implements Part {}

    record Reasoning(Payload text) implements Part {}

    record Image(
            @Nullable String mediaType,
            Payload.@Nullable Blob data,
            @Nullable Payload path,
            @Nullable String callId) implements Part {}

    record Tool(
            String callId,
            String name,
            Payload input,
            @Nullable Payload output,
            @Nullable String parentCallId) implements Part {}

    record Result(String callId, Payload output) implements Part {}

    /** Estimates how many characters this part adds to its record, to decide when a page is full. */
    default int weight() {
        if (this instanceof Text text) {
            return 8 + text.text().weight();
        } else if (this instanceof Reasoning reasoning) {
            return 8 + reasoning.text().weight();
        } else if (this instanceof Tool tool) {
            int names = length(tool.callId()) + length(tool.name()) + length(tool.parentCallId());
            return 8 + names + tool.input().weight() + weight(tool.output());
        } else if (this instanceof Result result) {
            return 8 + length(result.callId()) + result.output().weight();
        }
        Image image = (Image) this;
        return 88 + length(image.mediaType()) + weight(image.path()) + length(image.callId());
    }

    private static int weight(@Nullable Payload payload) {
        return payload == null ? 0 : payload.weight();
    }

    private static int length(@Nullable String name) {
        return name == null ? 0 : name.length();
    }
}
