package dev.turnlog.read.search;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.records.Rewrite;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The threads, for listing and filtering without holding them all in memory. */
public final class ThreadIndex {
    private static final String ID = "id";
    private static final String UPDATED = "updated";
    private static final String PARENT = "parent";
    private static final String BYTES = "bytes";
    private static final String TITLE = "title";
    private static final int TITLE_COLUMNS = 80;
    private static final ObjectMapper MAPPER = new ObjectMapper(Json.FACTORY.copy());
    private static final Sort NEWEST_FIRST =
            new Sort(new SortField(UPDATED, SortField.Type.LONG, true), new SortField(ID, SortField.Type.STRING, true));
    private static final Pattern CURSOR = Pattern.compile("-?\\d{1,18}_.+");
    private static final int BATCH = 500;

    private final LuceneIndex store;
    private final ThreadScope scope;
    private final @Nullable String leftOut;

    /** Takes a page whose threads can be loaded only during the call, since a thread's last answer may be huge. */
    public interface PageReader<T> {
        T read(List<Row> rows, @Nullable String older) throws IOException;
    }

    public record Row(String threadId, Unread<ListedThread> listed) {}

    ThreadIndex(LuceneIndex store) {
        this(store, ThreadScope.ALL, null);
    }

    private ThreadIndex(LuceneIndex store, ThreadScope scope, @Nullable String leftOut) {
        this.store = store;
        this.scope = scope;
        this.leftOut = leftOut;
    }

    /** A view of this index that finds only the threads of a scope. */
    public ThreadIndex within(ThreadScope limits) {
        return new ThreadIndex(store, limits, leftOut);
    }

    /** Such a view that lacks one thread. */
    ThreadIndex without(String threadId) {
        return new ThreadIndex(store, scope, threadId);
    }

    /** The ids of the threads that match, or null if that is every thread of the set. */
    @Nullable
    List<String> chosenBy(ThreadFilter filter) throws IOException {
        return scope.equals(ThreadScope.ALL) && leftOut == null && filter.equals(ThreadFilter.ALL) ? null : ids(filter);
    }

    /** @param models all that the thread has had */
    record Entry(ListedThread listed, Set<String> models) {}

    void put(Entry entry) throws IOException {
        store.replace(new Term(ID, entry.listed().thread().threadId()), document(entry));
    }

    /** For a thread that will soon change again. Its entry is asked for only when somebody looks. */
    void putLater(String threadId, Supplier<Optional<Entry>> latest) throws IOException {
        store.replaceLater(new Term(ID, threadId), () -> {
            Entry entry = latest.get().orElse(null);
            return entry == null ? null : document(entry);
        });
    }

    private static Document document(Entry entry) throws IOException {
        ListedThread listed = entry.listed();
        HistoryThread thread = listed.thread();
        var document = new Document();
        document.add(new StringField(ID, thread.threadId(), Field.Store.NO));
        if (thread.sessionId() != null) {
            document.add(new StringField("session", thread.sessionId(), Field.Store.NO));
        }
        if (thread.parentThreadId() != null) {
            document.add(new StringField(PARENT, thread.parentThreadId(), Field.Store.NO));
            document.add(new SortedDocValuesField(PARENT, new BytesRef(thread.parentThreadId())));
        }
        ThreadFilter.facetsOf(listed)
                .forEach(facet -> document.add(new StringField(facet.name(), facet.value(), Field.Store.NO)));
        entry.models().forEach(model -> document.add(new StringField(ThreadFilter.USED_MODEL, model, Field.Store.NO)));
        FacetCounts.fieldsOf(listed, entry.models()).forEach(document::add);
        document.add(new BinaryDocValuesField(TITLE, new BytesRef(Terminal.line(thread.title(), TITLE_COLUMNS))));
        document.add(new SortedDocValuesField(ID, new BytesRef(thread.threadId())));
        document.add(new LongPoint(UPDATED, ThreadFilter.updated(thread)));
        document.add(new NumericDocValuesField(UPDATED, ThreadFilter.updated(thread)));
        byte[] json = MAPPER.writeValueAsBytes(thread);
        document.add(new StoredField("json", json));
        if (listed.row() != null) {
            document.add(new StoredField("row", RowCodec.encode(listed.row())));
        }
        if (listed.origin() != null) {
            document.add(new StoredField("origin", RowCodec.encode(listed.origin())));
        }
        if (!listed.rewrites().isEmpty()) {
            document.add(new StoredField("rewrites", Rewrite.toJson(listed.rewrites())));
        }
        document.add(new NumericDocValuesField(BYTES, json.length));
        return document;
    }

    public void remove(String threadId) throws IOException {
        store.delete(new Term(ID, threadId));
    }

    public <T> T page(ThreadFilter filter, @Nullable String before, int size, PageReader<T> reader) throws IOException {
        return find(matching(filter), before, size, reader);
    }

    private Query matching(ThreadFilter filter) throws IOException {
        BooleanQuery.Builder query = LuceneIndex.having(filter.wanted())
                .add(LongPoint.newRangeQuery(UPDATED, filter.earliest(), filter.latest()), BooleanClause.Occur.FILTER);
        if (!filter.statuses().isEmpty()) {
            query.add(LuceneIndex.anyOf("status", filter.wantedStatuses()), BooleanClause.Occur.FILTER);
        }
        if (filter.silent() != null) {
            query.add(heardFrom(), filter.silent() ? BooleanClause.Occur.MUST_NOT : BooleanClause.Occur.FILTER);
        }
        return query.build();
    }

    /** The threads that have written lately, and all above them, since a parent writes nothing while it waits for a sub-agent. */
    private Query heardFrom() throws IOException {
        Query lately = LongPoint.newRangeQuery(
                UPDATED, Instant.now().minus(ThreadFilter.SILENCE).toEpochMilli(), Long.MAX_VALUE);
        var above = new HashSet<String>();
        for (Set<String> next = parentsOf(lately); above.addAll(next); ) {
            next = parentsOf(LuceneIndex.anyOf(ID, next));
        }
        return new BooleanQuery.Builder()
                .add(lately, BooleanClause.Occur.SHOULD)
                .add(LuceneIndex.anyOf(ID, above), BooleanClause.Occur.SHOULD)
                .build();
    }

    private Set<String> parentsOf(Query children) throws IOException {
        var parents = new HashSet<String>();
        forEachMatch(children, segment -> {
            SortedDocValues parent = DocValues.getSorted(segment.reader(), PARENT);
            return (doc, scorer) -> {
                if (parent.advanceExact(doc)) {
                    parents.add(parent.lookupOrd(parent.ordValue()).utf8ToString());
                }
            };
        });
        return parents;
    }

    public int count(ThreadFilter filter) throws IOException {
        Query query = scoped(matching(filter));
        store.refresh();
        return store.search(searcher -> searcher.count(query));
    }

    /** The ids of a thread's newest sub-agents. */
    public List<String> childrenOf(String threadId, int size) throws IOException {
        return find(
                new TermQuery(new Term(PARENT, threadId)),
                null,
                size,
                (rows, older) -> rows.stream().map(Row::threadId).toList());
    }

    /** Visits every thread that matches, a page at a time. */
    public void forEach(ThreadFilter filter, Consumer<Unread<ListedThread>> visitor) throws IOException {
        Optional<String> before = Optional.empty();
        do {
            before = page(filter, before.orElse(null), BATCH, (rows, older) -> {
                rows.forEach(row -> visitor.accept(row.listed()));
                return Optional.ofNullable(older);
            });
        } while (before.isPresent());
    }

    /** The ids of all threads that match. */
    public List<String> ids(ThreadFilter filter) throws IOException {
        return idsOf(matching(filter));
    }

    private List<String> idsOf(Query query) throws IOException {
        var ids = new ArrayList<String>();
        forEachMatch(query, segment -> {
            SortedDocValues id = DocValues.getSorted(segment.reader(), ID);
            return (doc, scorer) -> ids.add(idAt(id, doc));
        });
        return ids;
    }

    private static String idAt(SortedDocValues ids, int doc) throws IOException {
        ids.advanceExact(doc);
        return ids.lookupOrd(ids.ordValue()).utf8ToString();
    }

    /** The short titles of those of the threads that exist. */
    Map<String, String> titles(Collection<String> threadIds) throws IOException {
        var titles = new HashMap<String, String>();
        forEachMatch(LuceneIndex.anyOf(ID, threadIds), segment -> {
            SortedDocValues id = DocValues.getSorted(segment.reader(), ID);
            BinaryDocValues title = DocValues.getBinary(segment.reader(), TITLE);
            return (doc, scorer) -> {
                title.advanceExact(doc);
                titles.put(idAt(id, doc), title.binaryValue().utf8ToString());
            };
        });
        return titles;
    }

    /** The thread with this id, else the only one whose id starts with it. */
    public Optional<String> resolve(String start) throws IOException {
        if (!Limits.isThreadId(start)) {
            return Optional.empty();
        }
        if (!titles(List.of(start)).isEmpty()) {
            return Optional.of(start);
        }
        var ids = new TreeSet<>(idsOf(new PrefixQuery(new Term(ID, start))));
        // A session's id is the start of its sub-agents', and means the session.
        if (!ids.stream().skip(1).allMatch(id -> id.startsWith(ids.first() + ":"))) {
            throw new WrongInput("thread: several ids start with " + start);
        }
        return ids.stream().findFirst();
    }

    public FacetCounts facets(ThreadFilter filter) throws IOException {
        var counts = new FacetCounts();
        forEachMatch(matching(filter), counts::countIn);
        return counts;
    }

    private void forEachMatch(Query query, LuceneIndex.SegmentVisitor visitor) throws IOException {
        store.refresh();
        store.search(searcher -> {
            LuceneIndex.forEachMatch(searcher, scoped(query), false, visitor);
            return true;
        });
    }

    private Query scoped(Query query) {
        var scoped = new BooleanQuery.Builder().add(query, BooleanClause.Occur.FILTER);
        if (!scope.equals(ThreadScope.ALL)) {
            var any = new BooleanQuery.Builder();
            for (Map<String, Set<String>> limits : scope.anyOf()) {
                var all = new BooleanQuery.Builder();
                limits.forEach(
                        (facet, values) -> all.add(LuceneIndex.anyOf(facet, values), BooleanClause.Occur.FILTER));
                any.add(all.build(), BooleanClause.Occur.SHOULD);
            }
            scoped.add(any.build(), BooleanClause.Occur.FILTER);
        }
        if (leftOut != null) {
            scoped.add(new TermQuery(new Term(ID, leftOut)), BooleanClause.Occur.MUST_NOT);
        }
        return scoped.build();
    }

    /** The newest thread that a cc-web session has been the snapshot of. */
    public Optional<String> threadOfSession(String sessionId) throws IOException {
        return find(
                new TermQuery(new Term("session", sessionId)),
                null,
                1,
                (rows, older) -> rows.stream().map(Row::threadId).findFirst());
    }

    private <T> T find(Query query, @Nullable String before, int size, PageReader<T> reader) throws IOException {
        store.refresh();
        return store.search(searcher -> {
            ScoreDoc[] hits =
                    searcher.searchAfter(after(before, searcher), scoped(query), size + 1, NEWEST_FIRST).scoreDocs;
            StoredFields stored = searcher.storedFields();
            var rows = new ArrayList<Row>();
            for (int i = 0; i < Math.min(size, hits.length); i++) {
                int doc = hits[i].doc;
                rows.add(new Row(threadId(hits[i]), new Unread<>(bytes(searcher, doc), () -> load(stored, doc))));
            }
            return reader.read(
                    rows,
                    hits.length > size ? ((FieldDoc) hits[size - 1]).fields[0] + "_" + threadId(hits[size - 1]) : null);
        });
    }

    private static String threadId(ScoreDoc hit) {
        return ((BytesRef) ((FieldDoc) hit).fields[1]).utf8ToString();
    }

    private static long bytes(IndexSearcher searcher, int doc) throws IOException {
        NumericDocValues sizes = MultiDocValues.getNumericValues(searcher.getIndexReader(), BYTES);
        return sizes != null && sizes.advanceExact(doc) ? sizes.longValue() : 0;
    }

    private static ListedThread load(StoredFields stored, int doc) {
        return Uncheck.get(() -> {
            Document document = stored.document(doc);
            BytesRef json = document.getBinaryValue("json");

            return new ListedThread(
                    MAPPER.readValue(json.bytes, json.offset, json.length, HistoryThread.class),
                    rowIn(document, "row", Table.THREADS),
                    rowIn(document, "origin", Table.ORIGINS),
                    Rewrite.in(requireNonNullElse(document.get("rewrites"), "[]")));
        });
    }

    private static <R extends TableRow> @Nullable R rowIn(Document document, String field, Table<R> table) {
        BytesRef row = document.getBinaryValue(field);
        return row == null ? null : RowCodec.decode(BytesRef.deepCopyOf(row).bytes, table);
    }

    private static @Nullable FieldDoc after(@Nullable String cursor, IndexSearcher searcher) {
        if (cursor == null) {
            return null;
        }
        String[] parts = checkedCursor(cursor).split("_", 2);
        return LuceneIndex.after(searcher, Long.parseLong(parts[0]), new BytesRef(parts[1]));
    }

    public static String checkedCursor(String cursor) {
        if (!CURSOR.matcher(cursor).matches()) {
            throw new WrongInput("the cursor is not one that a page gave");
        }
        return cursor;
    }
}
