package dev.turnlog.records;

import dev.turnlog.support.Limits;

/** Text of any length. A short one is inline in its record, and a long one is a reference into the content topic. */
public sealed interface Payload {
    record Inline(String text) implements Payload {}

    record Blob(String sha256, long size) implements Payload {
        public int chunks() {
            return (int) ((size + Limits.CHUNK_BYTES - 1) / Limits.CHUNK_BYTES);
        }
    }

    /** Estimates how many characters this payload adds to its record. */
    default int weight() {
        return this instanceof Inline inline ? inline.text().length() : 80;
    }
}
