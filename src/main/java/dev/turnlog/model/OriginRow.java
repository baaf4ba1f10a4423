package dev.turnlog.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A row of the {@code origins} table: one host that has shipped a thread. Unlike the history, it depends on who came first.
 *
 * @param labels one JSON object
 * @param rewrites one JSON list
 */
public record OriginRow(
        String threadId,
        String host,
        @Nullable String path,
        @Nullable String owner,
        String labels,
        @Nullable String shippedBy,
        Instant firstSeenAt,
        boolean isFirst,
        String rewrites)
        implements TableRow {
    @Override
    public String key() {
        return threadId + "/" + host;
    }
}
