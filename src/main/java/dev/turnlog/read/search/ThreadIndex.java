package dev.turnlog.read.search;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Table;
import dev.turnlog.read.format.ListedThread;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.read.format.ThreadScope;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Json;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The threads, for listing and filtering without holding them all in memory. */
public final class ThreadIndex implements Closeable {
    private static final String ID = "id";
    private static final String UPDATED = "updated";
    private static final String BYTES = "bytes";
    private static final ObjectMapper MAPPER = new ObjectMapper(Json.FACTORY.copy());
    private static final Sort NEWEST_FIRST =
            new Sort(new SortField(UPDATED, SortField.Type.LONG, true), new SortField(ID, SortField.Type.STRING, true));
    private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})_(.+)");
    private static final int BATCH = 500;

    private final LuceneIndex store;
    private final ThreadScope scope;

    /** {@code older} is the cursor of the next page, or null. */
    public record ThreadListing(
            List<HistoryThread> threads, @Nullable String older) {}

    /** Takes a page whose threads can be loaded only during the call, since a thread's last answer may be huge. */
    public interface PageReader<T> {
        T read(List<Row> rows, @Nullable String older) throws IOException;
    }

    public record Row(String threadId, Unread<ListedThread> listed) {}

    public ThreadIndex(Path folder) throws IOException {
        this(new LuceneIndex(folder), ThreadScope.ALL);
    }

    private ThreadIndex(LuceneIndex store, ThreadScope scope) {
        this.store = store;
        this.scope = scope;
    }

    /** A view of this index that finds only the threads of a scope. It is for reading, and is not to be closed. */
    public ThreadIndex within(ThreadScope limits) {
        return new ThreadIndex(store, limits);
    }

    public void put(ListedThread listed) throws IOException {
        HistoryThread thread = listed.thread();
        var document = new Document();
        document.add(new StringField(ID, thread.threadId(), Field.Store.NO));
        if (thread.sessionId() != null) {
            document.add(new StringField("session", thread.sessionId(), Field.Store.NO));
        }
        ThreadFilter.facetsOf(listed)
                .forEach(facet -> document.add(new StringField(facet.name(), facet.value(), Field.Store.NO)));
        document.add(new SortedDocValuesField(ID, new BytesRef(thread.threadId())));
        document.add(new LongPoint(UPDATED, ThreadFilter.updated(thread)));
        document.add(new NumericDocValuesField(UPDATED, ThreadFilter.updated(thread)));
        byte[] json = MAPPER.writeValueAsBytes(thread);
        document.add(new StoredField("json", json));
        if (listed.row() != null) {
            document.add(new StoredField("row", RowCodec.encode(listed.row())));
        }
        document.add(new NumericDocValuesField(BYTES, json.length));
        store.writer.updateDocument(new Term(ID, thread.threadId()), document);
    }

    public void remove(String threadId) throws IOException {
        store.writer.deleteDocuments(new Term(ID, threadId));
    }

    public void clear() throws IOException {
        store.writer.deleteAll();
    }

    void purge() throws IOException {
        store.purge();
    }

    public void commit() throws IOException {
        store.writer.commit();
    }

    public ThreadListing page(ThreadFilter filter, @Nullable String before, int size) throws IOException {
        return page(
                filter,
                before,
                size,
                (rows, older) -> new ThreadListing(
                        rows.stream().map(row -> row.listed().load().thread()).toList(), older));
    }

    public <T> T page(ThreadFilter filter, @Nullable String before, int size, PageReader<T> reader) throws IOException {
        BooleanQuery.Builder query = LuceneIndex.having(filter.wanted())
                .add(LongPoint.newRangeQuery(UPDATED, filter.earliest(), filter.latest()), BooleanClause.Occur.FILTER);

        return find(query.build(), before, size, reader);
    }

    /** Visits every thread that matches, a page at a time. */
    public void forEach(ThreadFilter filter, Consumer<Unread<ListedThread>> visitor) throws IOException {
        forEachRow(filter, row -> visitor.accept(row.listed()));
    }

    private void forEachRow(ThreadFilter filter, Consumer<Row> visitor) throws IOException {
        Optional<String> before = Optional.empty();
        do {
            before = page(filter, before.orElse(null), BATCH, (rows, older) -> {
                rows.forEach(visitor);
                return Optional.ofNullable(older);
            });
        } while (before.isPresent());
    }

    /** The ids of all threads that match. */
    public List<String> ids(ThreadFilter filter) throws IOException {
        var ids = new ArrayList<String>();
        forEachRow(filter, row -> ids.add(row.threadId()));
        return ids;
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
        var scoped = new BooleanQuery.Builder().add(query, BooleanClause.Occur.FILTER);
        scope.wanted()
                .forEach((facet, values) -> scoped.add(LuceneIndex.anyOf(facet, values), BooleanClause.Occur.FILTER));
        store.refresh();
        return store.search(searcher -> {
            ScoreDoc[] hits =
                    searcher.searchAfter(after(before, searcher), scoped.build(), size + 1, NEWEST_FIRST).scoreDocs;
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
        try {
            Document document = stored.document(doc);
            BytesRef json = document.getBinaryValue("json");
            BytesRef row = document.getBinaryValue("row");
            return new ListedThread(
                    MAPPER.readValue(json.bytes, json.offset, json.length, HistoryThread.class),
                    row == null ? null : RowCodec.decode(BytesRef.deepCopyOf(row).bytes, Table.THREADS));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static @Nullable FieldDoc after(@Nullable String cursor, IndexSearcher searcher) {
        if (cursor == null) {
            return null;
        }
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches()) {
            throw new IllegalArgumentException("the cursor is not one that a page gave");
        }
        return LuceneIndex.after(searcher, Long.parseLong(parts.group(1)), new BytesRef(parts.group(2)));
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
