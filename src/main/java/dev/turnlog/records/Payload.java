package dev.turnlog.records;

import dev.turnlog.support.Limits;

/** Text of any length: in the record when it is short, else in the content topic. */
public sealed interface Payload {
    record Inline(String text) implements Payload {}

    record Blob(String sha256, long size) implements Payload {
        public int chunks() {
            return (int) ((size + Limits.CHUNK_BYTES - 1) / Limits.CHUNK_BYTES);
        }
    }

    /** Characters that this adds to its record. */
    default int weight() {
        return this instanceof Inline inline ? inline.text().length() : 80;
    }
}
