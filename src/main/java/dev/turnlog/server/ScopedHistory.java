package dev.turnlog.server;

import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.read.search.Hit;
import dev.turnlog.read.search.HitPage;
import dev.turnlog.read.search.IndexedHistory;
import dev.turnlog.read.search.Indexes;
import dev.turnlog.read.search.MatchingRows;
import dev.turnlog.read.search.SearchQuery;
import dev.turnlog.read.search.ThreadIndex;
import dev.turnlog.read.usage.UsageQuery;
import dev.turnlog.read.usage.UsageReport;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The history as one token sees it, and the only way from the server to the cache's threads: {@code ArchitectureTest}
 * holds that. A thread outside the scope gives what one that never existed gives. What it gives out is in the audit first.
 */
final class ScopedHistory implements IndexedHistory {
    private final HistoryCache cache;
    private final ThreadScope scope;
    private final Audit.Trail trail;
    private final boolean limited;
    private final ThreadIndex threads;
    private final Links links = new Links(this);

    ScopedHistory(HistoryCache cache, ThreadScope scope, Audit.Trail trail) {
        this.trail = trail;
        this.cache = cache;
        this.scope = scope;
        this.limited = !scope.equals(ThreadScope.ALL);
        this.threads = cache.threads().within(scope);
    }

    ThreadScope scope() {
        return scope;
    }

    @Override
    public <T> Optional<T> read(String threadId, Function<StoredConversation, T> reading) {
        return examine(threadId, stored -> {
            trail.read(threadId);
            return reading.apply(stored);
        });
    }

    /** For as much of a thread as a list shows. */
    <T> Optional<T> glance(String threadId, Function<StoredConversation, T> reading) {
        return examine(threadId, stored -> {
            trail.listed(List.of(threadId));
            return reading.apply(stored);
        });
    }

    @Override
    public List<TableRow> newest(MatchingRows matching, @Nullable RowPlace last, int size) throws IOException {
        List<TableRow> rows = IndexedHistory.super.newest(matching, last, size);
        trail.listed(rows.stream().map(TableRow::threadId).toList());
        return rows;
    }

    @Override
    public UsageReport usage(UsageQuery query, Prices prices, ThreadFilter of, Consumer<Unread<?>> admit)
            throws IOException {
        UsageReport report = IndexedHistory.super.usage(query, prices, of, admit);
        trail.listed(report.titledThreads());
        return report;
    }

    @Override
    public HitPage search(Indexes among, SearchQuery query) throws IOException {
        HitPage page = IndexedHistory.super.search(among, query);
        trail.searched(page.hits().stream().map(Hit::threadId).toList());
        return page;
    }

    /** The scope is checked on the very version that is read, so a thread that is moving out shows nothing new. */
    @Override
    public <T> Optional<T> examine(String threadId, Function<StoredConversation, T> reading) {
        if (!limited) {
            return cache.read(threadId, reading);
        }
        return cache.read(
                        threadId,
                        stored -> includes(stored)
                                ? Optional.of(reading.apply(stored.through(links)))
                                : Optional.<T>empty())
                .flatMap(found -> found);
    }

    boolean includes(StoredConversation conversation) {
        return scope.includes(
                conversation.provenance(), conversation.config().cwd(), ListedThread.firstOriginOf(conversation));
    }

    boolean hasThread(String threadId) {
        return examine(threadId, conversation -> true).isPresent();
    }

    /** The thread with this id, or else the newest that a cc-web session of this id has been the snapshot of. */
    Optional<String> threadOf(String sessionId) throws IOException {
        return hasThread(sessionId) ? Optional.of(sessionId) : threads.threadOfSession(sessionId);
    }

    @Override
    public <T> T page(
            Indexes among, ThreadFilter filter, @Nullable String before, int size, ThreadIndex.PageReader<T> reader)
            throws IOException {
        return among.threads().page(filter, before, size, (rows, older) -> {
            trail.listed(rows.stream().map(ThreadIndex.Row::threadId).toList());
            return reader.read(
                    rows.stream()
                            .map(row -> new ThreadIndex.Row(row.threadId(), shown(row.listed())))
                            .toList(),
                    older);
        });
    }

    private Unread<ListedThread> shown(Unread<ListedThread> listed) {
        return limited ? listed.map(links::shown) : listed;
    }

    int count(ThreadFilter filter) throws IOException {
        return threads.count(filter);
    }

    List<String> childrenOf(String threadId, int size) throws IOException {
        return threads.childrenOf(threadId, size);
    }

    List<String> threadIds() throws IOException {
        return threads.ids(ThreadFilter.ALL);
    }

    @Override
    public Indexes indexes() {
        return cache.indexes().within(scope);
    }

    @Override
    public boolean hasTable(Table<?> table) {
        return cache.has(table);
    }

    @Override
    public boolean isIndexed() {
        return cache.isIndexed();
    }
}
