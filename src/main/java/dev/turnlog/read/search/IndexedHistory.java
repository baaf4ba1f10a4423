package dev.turnlog.read.search;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.TurnRow;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.query.CallParts;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.usage.UsageQuery;
import dev.turnlog.read.usage.UsageReport;
import dev.turnlog.records.json.RowCodec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A history that can be searched and read: a running cache as one token sees it, or a cache as another process has saved it. */
public interface IndexedHistory {
    Indexes indexes();

    <T> Optional<T> read(String threadId, Function<StoredConversation, T> reading);

    /** The same for a look of which no text is given out as it is. */
    default <T> Optional<T> examine(String threadId, Function<StoredConversation, T> reading) {
        return read(threadId, reading);
    }

    default <T> T page(
            Indexes among, ThreadFilter filter, @Nullable String before, int size, ThreadIndex.PageReader<T> reader)
            throws IOException {
        return among.threads().page(filter, before, size, reader);
    }

    boolean hasTable(Table<?> table);

    /** Whether the indexes have caught up with the history. */
    boolean isIndexed();

    /** Refuses a question that only a table can answer, if that is missing. */
    default void require(Table<?> table) {
        if (!hasTable(table)) {
            throw new NoTable(table);
        }
    }

    default ThreadFilter checked(ThreadFilter filter) {
        filter.neededTables().forEach(this::require);
        return filter;
    }

    /** The turns or calls that match, of the threads that match. */
    default MatchingRows rows(Indexes among, Table<?> table, RowFilter filter, ThreadFilter of) throws IOException {
        require(table);
        if (filter.asksOfCalls()) {
            require(Table.CALLS);
        }
        return among.rows(table, filter, checked(of));
    }

    /** The newest of them, after a place. */
    default List<TableRow> newest(MatchingRows matching, @Nullable RowPlace last, int size) throws IOException {
        RowFilter filter = matching.filter;
        var page = new TreeMap<RowPlace, TableRow>(RowPlace.NEWEST_FIRST);
        RowPlace after = last;
        // Each round asks for more, since the rows that the index cannot rule out may be many.
        for (int asked = size; ; asked = Math.min(2 * asked, Math.max(size, 100_000))) {
            List<RowPlace> places = matching.newest(after, asked);
            places.stream()
                    .collect(Collectors.groupingBy(RowPlace::threadId))
                    .forEach((id, ofThread) -> examine(id, conversation -> {
                        var parts = new CallParts(conversation);
                        ofThread.forEach(place -> conversation
                                .row(matching.table, place.keyInThread())
                                .filter(row -> filter.isExactInIndex()
                                        || callsOf(row, conversation).anyMatch(call -> filter.chooses(call, parts)))
                                .ifPresent(row -> page.put(place, row)));
                        return true;
                    }));
            if (places.size() < asked || page.size() >= size) {
                return page.values().stream().limit(size).toList();
            }
            after = places.get(asked - 1);
        }
    }

    private static Stream<CallRow> callsOf(TableRow row, StoredConversation conversation) {
        return row instanceof TurnRow turn
                ? conversation.rowsOfTurns(Table.CALLS, List.of(turn.turnId()))
                : Stream.of((CallRow) row);
    }

    /** {@code admit} is told of each thread before it is loaded. */
    default UsageReport usage(UsageQuery query, Prices prices, ThreadFilter of, Consumer<Unread<?>> admit)
            throws IOException {
        query.neededTables().forEach(this::require);
        var report = new UsageReport(query, prices);
        indexes().threads().forEach(checked(of), unread -> {
            admit.accept(unread);
            ListedThread thread = unread.load();
            examine(
                            thread.thread().threadId(),
                            conversation -> conversation.rows(Table.USAGE).toList())
                    .orElse(List.of())
                    .forEach(row -> report.add(thread, row));
            report.finish(thread);
        });
        return report;
    }

    default HitPage search(SearchQuery query) throws IOException {
        return search(indexes(), query);
    }

    default HitPage search(Indexes among, SearchQuery query) throws IOException {
        checked(query.threads());
        return among.search(query);
    }

    final class NoTable extends Failure {
        NoTable(Table<?> table) {
            super(RowCodec.whyUnreadable(table));
        }
    }
}
