package dev.turnlog.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A record of the {@code finished-turns} table. It is sent once, when one of a thread's own turns first ends. */
public record FinishedTurn(
        String threadId,
        String turnId,
        MessageStatus status,
        @Nullable Instant endedAt) implements TableRow {

    @Override
    public String key() {
        return threadId + "/" + turnId;
    }
}
