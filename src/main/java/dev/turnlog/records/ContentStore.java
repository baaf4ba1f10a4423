package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * Stores what is too large for a message's record: one thread's long texts, images and full pages. Each value is named
 * by its hash and never changes.
 */
public interface ContentStore {
    int INLINE_CHARS = 8 << 10;

    Payload.Blob put(byte[] bytes);

    Payload.Blob put(Page page);

    default Payload text(String text) {
        return text.length() <= INLINE_CHARS ? new Payload.Inline(text) : put(text.getBytes(UTF_8));
    }

    default @Nullable Payload optionalText(@Nullable String text) {
        return text == null ? null : text(text);
    }
}
