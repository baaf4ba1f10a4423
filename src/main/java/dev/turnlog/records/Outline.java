package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Usage;
import dev.turnlog.support.Hashes;
import org.jspecify.annotations.Nullable;

/** A small summary of a message, with all that the merge needs, so that merging never has to load whole messages. */
public record Outline(
        long position,
        String id,
        @Nullable String nativeTurnKey,
        Voice voice,
        @Nullable String turnId,
        @Nullable String timestamp,
        long trimmedHash,
        Gist gist,
        @Nullable MessageStatus status,
        @Nullable Usage usage,
        boolean growing) {

    /**
     * Who speaks: the user ({@code PROMPT}), this thread's agent ({@code ANSWER}), another agent or conversation
     * ({@code REPLY}), or any other role that a snapshot holds.
     */
    public enum Voice {
        PROMPT,
        ANSWER,
        REPLY,
        OTHER
    }

    /** Outlines a message that is complete when it arrives. */
    public static Outline of(Message message, String text) {
        return of(message, hashOfTrimmed(text), Gist.of(text), false);
    }

    /** Hashes a text without its leading and trailing whitespace. Unlike in a {@link Gist}, inner whitespace counts. */
    public static long hashOfTrimmed(String text) {
        return Hashes.version(text.strip().getBytes(UTF_8));
    }

    /**
     * Outlines a message that may still be growing. Status and usage are left out while it grows, so that a further
     * line does not change the outline and make the merge run again.
     */
    public static Outline of(Message message, long trimmedHash, Gist gist, boolean growing) {
        Voice voice = switch (message.role()) {
            case Message.USER -> Voice.PROMPT;
            case Message.ASSISTANT -> message.replyToRequestId() == null ? Voice.ANSWER : Voice.REPLY;
            default -> Voice.OTHER;
        };
        return new Outline(
                message.position(),
                message.id(),
                message.nativeTurnKey(),
                voice,
                message.turnId(),
                message.timestamp(),
                trimmedHash,
                gist,
                growing ? null : message.status(),
                growing ? null : message.usage(),
                growing);
    }

    public Outline inTurn(@Nullable String key) {
        return new Outline(
                position, id, nativeTurnKey, voice, key, timestamp, trimmedHash, gist, status, usage, growing);
    }

    /** Whether this is input to a turn, which means a prompt or a reply. The merge aligns inputs by their text. */
    public boolean isInput() {
        return voice == Voice.PROMPT || voice == Voice.REPLY;
    }
}
