package dev.turnlog.records;

import java.nio.ByteBuffer;

/** An entry of {@code history.jsonl}, Codex's list of typed prompts, or one piece of a long entry. */
public record Prompt(String id, String threadId, long seconds, String host, int index, int count, ByteBuffer text) {
    public String key() {
        return threadId + "/" + id + "/" + index;
    }
}
