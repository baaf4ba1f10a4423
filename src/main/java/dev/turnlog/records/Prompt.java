package dev.turnlog.records;

import java.nio.ByteBuffer;

/** An entry of {@code history.jsonl}, Codex's list of typed prompts, or one piece of a long entry. */
public record Prompt(String id, String threadId, long seconds, String host, int index, int count, ByteBuffer text) {
    public String key() {
        return threadId + "/" + id + "/" + index;
    }

    /** What an erasure puts in a prompt's place. Released readers fail on a tombstone here, and never list this. */
    public Prompt blanked() {
        return new Prompt(id, threadId, 0, "", index, 0, ByteBuffer.allocate(0));
    }

    public boolean isBlank() {
        return count == 0;
    }
}
