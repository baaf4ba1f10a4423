package dev.turnlog.read.open;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.TopicLogs;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.read.query.CallParts;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.scan.ScannedHistory;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Topic;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers from the topics. */
public final class ScannedSource implements HistorySource {
    private final ScannedHistory history;
    private final boolean atRest;

    public ScannedSource(TopicLogs logs) {
        this.history = new ScannedHistory(logs);
        this.atRest = logs.isAtRest();
    }

    @Override
    public boolean canRead(Table<?> table) {
        return history.canRead(table);
    }

    @Override
    public Collection<String> threadIds() {
        return history.threadIds();
    }

    @Override
    public List<ListedThread> listed(ThreadFilter filter) {
        filter.neededTables().forEach(history::topicOf);
        ForkJoinTask<Map<String, ThreadRow>> rowReading =
                ForkJoinTask.adapt(() -> byThread(Table.THREADS, row -> true));
        // While records come, a thread is read before its row, so that one that has just begun does not lack it.
        if (atRest) {
            rowReading.fork();
        }
        Collection<HistoryThread> threads = history.threads();
        Map<String, OriginRow> origins = byThread(Table.ORIGINS, OriginRow::isFirst);
        Map<String, ThreadRow> rows = atRest ? rowReading.join() : rowReading.invoke();
        return threads.stream()
                .map(thread -> new ListedThread(thread, rows.get(thread.threadId()), origins.get(thread.threadId())))
                .toList();
    }

    private <R extends TableRow> Map<String, R> byThread(Table<R> table, Predicate<R> wanted) {
        var rows = new HashMap<String, R>();
        if (canRead(table)) {
            history.forEachRow(table, row -> {
                if (wanted.test(row)) {
                    rows.put(row.threadId(), row);
                }
            });
        }
        return rows;
    }

    @Override
    public <R extends TableRow> void forEachRow(Table<R> table, Set<String> threadIds, Consumer<R> visitor) {
        history.forEachRow(table, visitor);
    }

    /** It holds no more rows than the page has. */
    @Override
    public List<TableRow> newestRows(
            Table<?> table, RowFilter filter, ThreadFilter of, @Nullable RowPlace last, int size) {
        Predicate<TableRow> wanted = ofThreads(of).and(filter::test).and(withChosenCall(table, filter));
        var page = new TreeMap<RowPlace, TableRow>(RowPlace.NEWEST_FIRST);
        history.forEachRow(table, row -> {
            if (wanted.test(row) && (last == null || RowPlace.NEWEST_FIRST.compare(RowPlace.of(row), last) > 0)) {
                page.put(RowPlace.of(row), row);
                if (page.size() > size) {
                    page.pollLastEntry();
                }
            }
        });
        return List.copyOf(page.values());
    }

    private Predicate<TableRow> ofThreads(ThreadFilter filter) {
        if (filter.equals(ThreadFilter.ALL)) {
            return row -> true;
        }
        Set<String> ids = listed(filter).stream()
                .filter(filter)
                .map(listed -> listed.thread().threadId())
                .collect(Collectors.toSet());
        return row -> ids.contains(row.threadId());
    }

    private Predicate<TableRow> withChosenCall(Table<?> table, RowFilter filter) {
        if (!filter.asksOfCalls()) {
            return row -> true;
        }
        Function<CallRow, String> key = table == Table.CALLS ? CallRow::key : RowFilter::turnKey;
        var chosen = new HashSet<String>();
        var withCutCommands = new HashSet<String>();
        history.forEachRow(Table.CALLS, call -> {
            if (filter.mayChoose(call)) {
                boolean isCut = filter.command() != null && Excerpt.mayBeCut(requireNonNull(call.command()));
                (isCut ? withCutCommands : chosen).add(isCut ? call.threadId() : key.apply(call));
            }
        });
        if (!withCutCommands.isEmpty()) {
            history.forEach(List.of(Topic.CALLS), withCutCommands::contains, conversation -> {
                var parts = new CallParts(conversation);
                conversation
                        .rows(Table.CALLS)
                        .filter(call -> filter.chooses(call, parts))
                        .map(key)
                        .forEach(chosen::add);
            });
        }
        return row -> chosen.contains(row.key());
    }

    @Override
    public boolean visit(String threadId, List<Table<?>> tables, Consumer<Conversation> visitor) {
        return history.read(threadId, topicsOf(tables), conversation -> {
                    visitor.accept(conversation);
                    return true;
                })
                .isPresent();
    }

    @Override
    public void forEach(List<Table<?>> tables, Consumer<Conversation> visitor) {
        history.forEach(topicsOf(tables), id -> true, visitor);
    }

    private static List<Topic> topicsOf(List<Table<?>> tables) {
        return tables.stream().map(Topic::of).distinct().toList();
    }
}
