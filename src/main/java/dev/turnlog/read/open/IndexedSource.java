package dev.turnlog.read.open;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.search.IndexedHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers from a cache and its indexes, which have only the {@link HistoryCache#TABLES}. */
public record IndexedSource(IndexedHistory history) implements HistorySource {
    @Override
    public boolean canRead(Table<?> table) {
        return history.hasTable(table);
    }

    @Override
    public List<String> threadIds() throws IOException {
        return history.indexes().threads().ids(ThreadFilter.ALL);
    }

    @Override
    public List<ListedThread> listed(ThreadFilter filter) throws IOException {
        history.checked(filter);
        var all = new ArrayList<ListedThread>();
        history.indexes().threads().forEach(ThreadFilter.ALL, listed -> all.add(listed.load()));
        return all;
    }

    @Override
    public <R extends TableRow> void forEachRow(Table<R> table, Set<String> threadIds, Consumer<R> visitor) {
        history.require(table);
        threadIds.forEach(id -> visit(
                id, List.of(table), conversation -> conversation.rows(table).forEach(visitor)));
    }

    @Override
    public List<TableRow> newestRows(
            Table<?> table, RowFilter filter, ThreadFilter of, @Nullable RowPlace last, int size) throws IOException {
        return history.newest(history.rows(history.indexes(), table, filter, of), last, size);
    }

    @Override
    public boolean visit(String threadId, List<Table<?>> tables, Consumer<Conversation> visitor) {
        return history.read(threadId, conversation -> {
                    visitor.accept(conversation);
                    return true;
                })
                .isPresent();
    }

    @Override
    public void forEach(List<Table<?>> tables, Consumer<Conversation> visitor) throws IOException {
        threadIds().stream().sorted().forEach(id -> visit(id, tables, visitor));
    }
}
