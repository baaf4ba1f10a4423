package dev.turnlog.read.search;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;

/** One Lucene index that is being written, and searched as it grows. */
final class LuceneIndex implements Closeable {
    final IndexWriter writer;
    private final Directory directory;
    private final SearcherManager searchers;

    interface Search<T> {
        T with(IndexSearcher searcher) throws IOException;
    }

    LuceneIndex(Path folder) throws IOException {
        directory = FSDirectory.open(folder);
        writer = new IndexWriter(
                directory,
                new IndexWriterConfig(new WordAnalyzer()).setRAMBufferSizeMB(32).setCommitOnClose(false));
        searchers = new SearcherManager(writer, null);
    }

    void refresh() throws IOException {
        searchers.maybeRefreshBlocking();
    }

    <T> T search(Search<T> search) throws IOException {
        IndexSearcher searcher = searchers.acquire();
        try {
            return search.with(searcher);
        } finally {
            searchers.release(searcher);
        }
    }

    @Override
    public void close() throws IOException {
        org.apache.lucene.util.IOUtils.close(searchers, writer, directory);
    }
}
