package dev.turnlog.envelope;

import dev.turnlog.history.Hashes;
import org.jspecify.annotations.Nullable;

/** A thread's last name in one {@code session_index.jsonl}. */
public record Title(
        String threadId,
        String source,
        int ordinal,
        @Nullable String updatedAt,
        String name) implements Input {
    public String receiptKey() {
        return threadId + "/title/" + source;
    }

    public Progress.TitleReceipt receipt() {
        return new Progress.TitleReceipt(Hashes.uuid(Integer.toString(ordinal), String.valueOf(updatedAt), name));
    }
}
