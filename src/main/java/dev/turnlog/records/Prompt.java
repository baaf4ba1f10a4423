package dev.turnlog.records;

import java.nio.ByteBuffer;

/** An entry of {@code history.jsonl}, or one piece of a long one. */
public record Prompt(String id, String threadId, long seconds, String host, int index, int count, ByteBuffer text) {
    public String key() {
        return threadId + "/" + id + "/" + index;
    }
}
