package dev.turnlog.client;

import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import org.jspecify.annotations.Nullable;

/**
 * A row of a table that is new, changed or removed, as a {@link Follower} delivers it.
 *
 * @param key the row's key in its topic
 * @param row the row, or null if it was removed
 */
public record RowChange(
        Table<?> table, String key, @Nullable TableRow row) {}
