package dev.turnlog.records;

import dev.turnlog.support.Limits;
import java.nio.ByteBuffer;

/** Raw bytes: a piece of a value in the content topic, or a stored piece of a line or snapshot that is incomplete. */
public record Chunk(ByteBuffer bytes) {
    /** The piece of a value that has this number. */
    public static Chunk of(byte[] value, int index) {
        int from = index * Limits.CHUNK_BYTES;
        return new Chunk(ByteBuffer.wrap(value, from, Math.min(Limits.CHUNK_BYTES, value.length - from)));
    }
}
