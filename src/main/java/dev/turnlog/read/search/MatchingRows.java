package dev.turnlog.read.search;

import dev.turnlog.model.Table;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The turns or calls that one request asks for. Their threads are chosen once, however often it asks the index. */
public final class MatchingRows {
    final Table<?> table;
    final RowFilter filter;
    private final RowIndex index;

    /** The threads to keep to, or null for all. */
    private final @Nullable List<String> threadIds;

    MatchingRows(RowIndex index, Table<?> table, RowFilter filter, @Nullable List<String> threadIds) {
        this.index = index;
        this.table = table;
        this.filter = filter;
        this.threadIds = threadIds;
    }

    /** The newest that the index cannot rule out, after a place. */
    List<RowPlace> newest(@Nullable RowPlace last, int size) throws IOException {
        return index.newest(table, filter, threadIds, last, size);
    }

    /** How many there are, if the index can tell. */
    public @Nullable Integer count() throws IOException {
        return filter.isExactInIndex() ? index.count(table, filter, threadIds) : null;
    }
}
