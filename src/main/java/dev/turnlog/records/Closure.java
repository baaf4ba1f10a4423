package dev.turnlog.records;

import dev.turnlog.support.Hashes;

/** Says that no more will come after this length of a file. It is its own receipt. */
public record Closure(String threadId, Extent.FileLength file) implements Input, Receipt {
    public String receiptKey() {
        return threadId + "/closure/" + Hashes.uuid(file.toString());
    }

    @Override
    public boolean hasText() {
        return false;
    }
}
