package dev.turnlog.read.search;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.support.Json;
import java.io.Closeable;
import java.io.IOException;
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
    private static final ObjectMapper MAPPER = new ObjectMapper(Json.FACTORY.copy());
    private static final Sort NEWEST_FIRST =
            new Sort(new SortField(UPDATED, SortField.Type.LONG, true), new SortField(ID, SortField.Type.STRING, true));
    private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})_(.+)");
    private static final int BATCH = 500;

    private final LuceneIndex store;

    /** {@code older} is the cursor of the next page, or null. */
    public record ThreadListing(
            List<HistoryThread> threads, @Nullable String older) {}

    public ThreadIndex(Path folder) throws IOException {
        store = new LuceneIndex(folder);
    }

    public void put(HistoryThread thread) throws IOException {
        var document = new Document();
        document.add(new StringField(ID, thread.threadId(), Field.Store.NO));
        if (thread.sessionId() != null) {
            document.add(new StringField("session", thread.sessionId(), Field.Store.NO));
        }
        ThreadFilter.facetsOf(thread)
                .forEach(facet -> document.add(new StringField(facet.name(), facet.value(), Field.Store.NO)));
        document.add(new SortedDocValuesField(ID, new BytesRef(thread.threadId())));
        document.add(new LongPoint(UPDATED, ThreadFilter.updated(thread)));
        document.add(new NumericDocValuesField(UPDATED, ThreadFilter.updated(thread)));
        document.add(new StoredField("json", MAPPER.writeValueAsBytes(thread)));
        store.writer.updateDocument(new Term(ID, thread.threadId()), document);
    }

    public void remove(String threadId) throws IOException {
        store.writer.deleteDocuments(new Term(ID, threadId));
    }

    public void clear() throws IOException {
        store.writer.deleteAll();
    }

    public void commit() throws IOException {
        store.writer.commit();
    }

    public ThreadListing page(ThreadFilter filter, @Nullable String before, int size) throws IOException {
        var query = new BooleanQuery.Builder()
                .add(LongPoint.newRangeQuery(UPDATED, filter.earliest(), filter.latest()), BooleanClause.Occur.FILTER);
        filter.wanted()
                .forEach(facet ->
                        query.add(new TermQuery(new Term(facet.name(), facet.value())), BooleanClause.Occur.FILTER));
        return find(query.build(), before, size);
    }

    /** Visits every thread that matches, a page at a time. */
    public void forEach(ThreadFilter filter, Consumer<HistoryThread> visitor) throws IOException {
        String before = null;
        do {
            ThreadListing page = page(filter, before, BATCH);
            page.threads().forEach(visitor);
            before = page.older();
        } while (before != null);
    }

    /** The newest thread that a cc-web session has been the snapshot of. */
    public Optional<String> threadOfSession(String sessionId) throws IOException {
        return find(new TermQuery(new Term("session", sessionId)), null, 1).threads().stream()
                .map(HistoryThread::threadId)
                .findFirst();
    }

    private ThreadListing find(Query query, @Nullable String before, int size) throws IOException {
        store.refresh();
        return store.search(searcher -> {
            ScoreDoc[] hits = searcher.searchAfter(after(before, searcher), query, size + 1, NEWEST_FIRST).scoreDocs;
            var stored = searcher.storedFields();
            var threads = new ArrayList<HistoryThread>();
            for (int i = 0; i < Math.min(size, hits.length); i++) {
                BytesRef json = stored.document(hits[i].doc).getBinaryValue("json");
                threads.add(MAPPER.readValue(json.bytes, json.offset, json.length, HistoryThread.class));
            }
            HistoryThread last = hits.length > size ? threads.get(size - 1) : null;
            return new ThreadListing(threads, last == null ? null : ThreadFilter.updated(last) + "_" + last.threadId());
        });
    }

    private static @Nullable FieldDoc after(@Nullable String cursor, IndexSearcher searcher) {
        if (cursor == null) {
            return null;
        }
        Matcher parts = CURSOR.matcher(cursor);
        if (!parts.matches()) {
            throw new IllegalArgumentException("the cursor is not one that a page gave");
        }
        // The last document breaks a tie, so the cursor's own thread is not listed again.
        return new FieldDoc(Math.max(0, searcher.getIndexReader().maxDoc() - 1), Float.NaN, new Object[] {
            Long.parseLong(parts.group(1)), new BytesRef(parts.group(2))
        });
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
