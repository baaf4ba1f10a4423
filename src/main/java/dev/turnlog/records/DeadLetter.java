package dev.turnlog.records;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.support.Hashes;
import dev.turnlog.support.Limits;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A line or file that could not be used. Past {@link #KEPT_BYTES}, only its location is kept and not its bytes. */
public record DeadLetter(
        @Nullable String threadId,
        @Nullable String rolloutId,
        String host,
        String path,
        long offset,
        long length,
        String cause,
        @Nullable ByteBuffer bytes) {

    public static final int KEPT_BYTES = Limits.CHUNK_BYTES;

    /** The same input has the same key, so reading it again adds nothing. */
    public String key() {
        return threadId != null && rolloutId != null
                ? threadId + "/" + rolloutId + "/" + offset + "+" + length
                : requireNonNullElse(threadId, "-") + "/" + Hashes.uuid(host, path) + "/" + offset;
    }

    public DeadLetter at(String otherPath) {
        return new DeadLetter(threadId, rolloutId, host, otherPath, offset, length, cause, bytes);
    }

    public DeadLetter withoutBytes() {
        return withBytes(null);
    }

    public DeadLetter withBytes(@Nullable ByteBuffer kept) {
        return new DeadLetter(threadId, rolloutId, host, path, offset, length, cause, kept);
    }
}
