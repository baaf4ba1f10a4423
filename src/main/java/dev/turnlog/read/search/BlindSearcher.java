package dev.turnlog.read.search;

import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.TermStatistics;

/**
 * Ranks each passage by its own text alone. Lucene weighs a word by how rare it is in the whole index, so the order of
 * the hits would tell a reader something of threads that it may not see, and would shift between two pages.
 */
final class BlindSearcher extends IndexSearcher {
    private static final int WORDS_PER_PASSAGE = 100;

    BlindSearcher(IndexSearcher of) {
        super(of.getIndexReader());
    }

    @Override
    public TermStatistics termStatistics(Term term, int passages, long occurrences) {
        return new TermStatistics(term.bytes(), 1, 1);
    }

    @Override
    public CollectionStatistics collectionStatistics(String field) {
        return new CollectionStatistics(field, 1, 1, WORDS_PER_PASSAGE, WORDS_PER_PASSAGE);
    }
}
