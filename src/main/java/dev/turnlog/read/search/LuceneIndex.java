package dev.turnlog.read.search;

import static java.util.Objects.requireNonNull;

import dev.turnlog.read.query.Facet;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.function.IOFunction;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One Lucene index. It is written and searched as it grows, or only searched as another process has saved it. */
final class LuceneIndex implements Closeable {
    /** Bounds the memory of the documents that wait. */
    static final int WAITING_DOCUMENTS = 20_000;

    private final @Nullable IndexWriter writer;
    private final Directory directory;
    private final SearcherManager searchers;

    private final Map<Term, Unmade> waiting = new LinkedHashMap<>();

    /** A search looks at this and not at the map, whose lock a purge holds for long. */
    private volatile boolean hasWaiting;

    interface Unmade {
        /** It is null if there is nothing to write any more. */
        @Nullable
        Document make() throws IOException;
    }

    /** It gathers so many megabytes of documents in memory. */
    LuceneIndex(Path folder, int bufferMegabytes) throws IOException {
        directory = FSDirectory.open(folder);
        writer = new IndexWriter(
                directory,
                new IndexWriterConfig(new WordAnalyzer())
                        .setMergePolicy(new TieredMergePolicy().setForceMergeDeletesPctAllowed(0))
                        .setRAMBufferSizeMB(bufferMegabytes)
                        .setCommitOnClose(false));
        searchers = new SearcherManager(writer, null);
    }

    private LuceneIndex(Directory saved) throws IOException {
        directory = saved;
        writer = null;
        searchers = new SearcherManager(saved, null);
    }

    static LuceneIndex saved(Path folder) throws IOException {
        return new LuceneIndex(FSDirectory.open(folder));
    }

    IndexWriter writer() {
        return requireNonNull(writer);
    }

    synchronized void replace(Term id, Document document) throws IOException {
        waiting.remove(id);
        writer().updateDocument(id, document);
    }

    /**
     * Replaces a document by the next refresh or commit. A running thread's documents change with each line, and most are
     * replaced again before anybody looks.
     */
    synchronized void replaceLater(Term id, Unmade document) throws IOException {
        hasWaiting = true;
        if (waiting.put(id, document) == null && waiting.size() > WAITING_DOCUMENTS) {
            writeOldest();
        }
    }

    synchronized void delete(Term id) throws IOException {
        waiting.remove(id);
        writer().deleteDocuments(id);
    }

    private synchronized void writeOldest() throws IOException {
        Map.Entry<Term, Unmade> oldest = waiting.entrySet().iterator().next();
        Document document = oldest.getValue().make();
        waiting.remove(oldest.getKey());
        if (document != null) {
            writer().updateDocument(oldest.getKey(), document);
        }
    }

    private synchronized void writeWaiting() throws IOException {
        while (!waiting.isEmpty()) {
            writeOldest();
        }
        hasWaiting = false;
    }

    synchronized void clear() throws IOException {
        waiting.clear();
        writer().deleteAll();
    }

    void commit() throws IOException {
        writeWaiting();
        writer().commit();
    }

    /** Takes the matches of one segment, in order. */
    interface Matches {
        void accept(int doc, Scorable scorer) throws IOException;
    }

    interface SegmentVisitor {
        Matches of(LeafReaderContext segment) throws IOException;
    }

    /** Visits every match, on the caller's thread. */
    @SuppressWarnings("deprecation") // The replacement is for searchers that have threads of their own.
    static void forEachMatch(IndexSearcher searcher, Query query, boolean scored, SegmentVisitor visitor)
            throws IOException {
        searcher.search(query, new Collector() {
            @Override
            public LeafCollector getLeafCollector(LeafReaderContext segment) throws IOException {
                Matches matches = visitor.of(segment);
                return new LeafCollector() {
                    private @Nullable Scorable scorer;

                    @Override
                    public void setScorer(Scorable given) {
                        scorer = given;
                    }

                    @Override
                    public void collect(int doc) throws IOException {
                        matches.accept(doc, requireNonNull(scorer));
                    }
                };
            }

            @Override
            public ScoreMode scoreMode() {
                return scored ? ScoreMode.COMPLETE : ScoreMode.COMPLETE_NO_SCORES;
            }
        });
    }

    static BooleanQuery.Builder having(List<Facet> facets) {
        var query = new BooleanQuery.Builder();
        facets.forEach(
                facet -> query.add(new TermQuery(new Term(facet.name(), facet.value())), BooleanClause.Occur.FILTER));
        return query;
    }

    static Query anyOf(String field, Collection<String> values) {
        return new TermInSetQuery(field, values.stream().map(BytesRef::new).toList());
    }

    /** Where a search goes on after a hit with these sort values. The last document breaks a tie, so that hit does not come again. */
    static FieldDoc after(IndexSearcher searcher, Object... sortValues) {
        return new FieldDoc(Math.max(0, searcher.getIndexReader().maxDoc() - 1), Float.NaN, sortValues);
    }

    void refresh() throws IOException {
        if (hasWaiting) {
            writeWaiting();
        }
        searchers.maybeRefreshBlocking();
    }

    /** Rewrites the files that still have deleted documents. */
    synchronized void purge() throws IOException {
        // That can take long, and no search must find them until then.
        refresh();
        writer().commit();
        writer().forceMergeDeletes();
        while (writer().hasDeletions()) {
            // A merge that was already running has taken some along.
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
            writer().forceMergeDeletes();
        }
        refresh();
        writer().commit();
    }

    <T> T search(IOFunction<IndexSearcher, T> search) throws IOException {
        IndexSearcher searcher = searchers.acquire();
        try {
            return search.apply(searcher);
        } finally {
            searchers.release(searcher);
        }
    }

    @Override
    public void close() throws IOException {
        org.apache.lucene.util.IOUtils.close(searchers, writer, directory);
    }
}
