package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Usage;
import dev.turnlog.support.Hashes;
import org.jspecify.annotations.Nullable;

/** All that the merge needs to know of a message. */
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

    public enum Voice {
        PROMPT,
        ANSWER,
        REPLY,
        OTHER
    }

    /** The outline of a message that is whole when it arrives. */
    public static Outline of(Message message, String text) {
        return of(message, hashOfTrimmed(text), Gist.of(text), false);
    }

    /** Unlike a gist's hash, it changes with whitespace inside the text. */
    public static long hashOfTrimmed(String text) {
        return Hashes.version(text.strip().getBytes(UTF_8));
    }

    /** Status and usage are left out while a message grows, so that one more line leaves its outline as it is. */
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

    /** Prompts and replies are both input to a turn, and align by their text. */
    public boolean isInput() {
        return voice == Voice.PROMPT || voice == Voice.REPLY;
    }
}
