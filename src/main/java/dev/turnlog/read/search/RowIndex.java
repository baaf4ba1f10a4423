package dev.turnlog.read.search;

import static java.util.Objects.requireNonNull;

import dev.turnlog.client.RowChange;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.TurnRow;
import dev.turnlog.read.query.Facet;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.FilteredTermsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.AttributeSource;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The keys of all turns and calls, for listing and filtering them. The rows themselves stay in the copy of the history. */
final class RowIndex {
    private static final String TABLE = "table";
    private static final String KEY = "key";
    private static final String TURN = "turn";
    private static final String COMMAND = "command";
    private static final String STARTED = "started";
    private static final String ENDED = "ended";
    private static final int BATCH = 10_000;

    private final LuceneIndex store;

    RowIndex(LuceneIndex store) {
        this.store = store;
    }

    void apply(RowChange change) throws IOException {
        if (change.table() != Table.TURNS && change.table() != Table.CALLS) {
            return;
        }
        var id = new Term(KEY, change.table() + " " + change.key());
        TableRow row = change.row();
        if (row == null) {
            store.delete(id);
            return;
        }
        var facets = new ArrayList<>(RowFilter.facetsOf(row));
        if (row instanceof CallRow call && call.command() != null) {
            facets.add(new Facet(COMMAND, call.command()));
        }
        LuceneIndex.Unmade document = document(id, change.table(), row, facets);
        boolean willChange = row instanceof CallRow call
                ? call.status() == CallStatus.RUNNING && call.files().isEmpty()
                : row instanceof TurnRow turn && turn.status() == MessageStatus.RUNNING;
        if (willChange) {
            store.replaceLater(id, document);
        } else {
            store.replace(id, requireNonNull(document.make()));
        }
    }

    /** It does not hold on to the row, whose texts are most of its size. */
    private static LuceneIndex.Unmade document(Term id, Table<?> table, TableRow row, List<Facet> facets) {
        String key = row.key();
        String turnKey = RowFilter.turnKey(row);
        Map<String, Long> times = table == Table.CALLS
                ? Map.of(STARTED, RowPlace.of(row).time())
                : Map.of(
                        STARTED,
                        RowPlace.of(row).time(),
                        ENDED,
                        RowPlace.of(row, true).time());
        return () -> {
            var document = new Document();
            document.add(new StringField(KEY, id.text(), Field.Store.NO));
            document.add(new SortedDocValuesField(KEY, new BytesRef(key)));
            document.add(new StringField(TABLE, table.name(), Field.Store.NO));
            document.add(new StringField(TURN, turnKey, Field.Store.NO));
            document.add(new SortedDocValuesField(TURN, new BytesRef(turnKey)));
            times.forEach((field, time) -> {
                document.add(new LongPoint(field, time));
                document.add(new NumericDocValuesField(field, time));
            });
            facets.forEach(facet -> document.add(new StringField(facet.name(), facet.value(), Field.Store.NO)));
            return document;
        };
    }

    /**
     * The newest rows that may match, after a place.
     *
     * @param threadIds the threads to keep to, or null for all
     */
    List<RowPlace> newest(
            Table<?> table, RowFilter filter, @Nullable List<String> threadIds, @Nullable RowPlace last, int size)
            throws IOException {
        store.refresh();
        var newestFirst = new Sort(
                new SortField(timeOf(filter), SortField.Type.LONG, true),
                new SortField(KEY, SortField.Type.STRING, true));
        return store.search(searcher -> {
            FieldDoc after = last == null ? null : LuceneIndex.after(searcher, last.time(), new BytesRef(last.key()));
            return Arrays.stream(
                            searcher.searchAfter(after, matching(searcher, table, filter, threadIds), size, newestFirst)
                                    .scoreDocs)
                    .map(hit -> ((FieldDoc) hit).fields)
                    .map(sorted -> new RowPlace((Long) sorted[0], ((BytesRef) sorted[1]).utf8ToString()))
                    .toList();
        });
    }

    int count(Table<?> table, RowFilter filter, @Nullable List<String> threadIds) throws IOException {
        store.refresh();
        return store.search(searcher -> searcher.count(matching(searcher, table, filter, threadIds)));
    }

    private static String timeOf(RowFilter filter) {
        return filter.byEnd() ? ENDED : STARTED;
    }

    private static Query matching(
            IndexSearcher searcher, Table<?> table, RowFilter filter, @Nullable List<String> threadIds)
            throws IOException {
        BooleanQuery.Builder query = having(table, filter.ofRow())
                .add(
                        LongPoint.newRangeQuery(
                                timeOf(filter),
                                filter.window().earliest(),
                                filter.window().latest()),
                        BooleanClause.Occur.FILTER);
        if (threadIds != null) {
            query.add(LuceneIndex.anyOf("thread", threadIds), BooleanClause.Occur.FILTER);
        }
        if (filter.asksOfCalls()) {
            BooleanQuery.Builder wanted = having(Table.CALLS, filter.ofCall());
            if (filter.command() != null) {
                wanted.add(new Commands(filter), BooleanClause.Occur.FILTER);
            }
            Query calls = wanted.build();
            query.add(
                    table == Table.CALLS ? calls : new TermInSetQuery(TURN, turnsOf(searcher, calls)),
                    BooleanClause.Occur.FILTER);
        }
        return query.build();
    }

    private static BooleanQuery.Builder having(Table<?> table, List<Facet> facets) {
        return LuceneIndex.having(facets).add(new TermQuery(new Term(TABLE, table.name())), BooleanClause.Occur.FILTER);
    }

    /** The keys of the turns that hold these calls. */
    private static List<BytesRef> turnsOf(IndexSearcher searcher, Query calls) throws IOException {
        var byTurn = new Sort(new SortField(TURN, SortField.Type.STRING));
        var turns = new LinkedHashSet<BytesRef>();
        FieldDoc after = null;
        do {
            ScoreDoc[] hits = searcher.searchAfter(after, calls, BATCH, byTurn).scoreDocs;
            Arrays.stream(hits).forEach(hit -> turns.add((BytesRef) ((FieldDoc) hit).fields[0]));
            after = hits.length < BATCH ? null : (FieldDoc) hits[BATCH - 1];
        } while (after != null);
        return List.copyOf(turns);
    }

    /** Tries the pattern once on each different command. */
    private static final class Commands extends MultiTermQuery {
        private final RowFilter filter;

        Commands(RowFilter filter) {
            super(COMMAND, CONSTANT_SCORE_REWRITE);
            this.filter = filter;
        }

        @Override
        protected TermsEnum getTermsEnum(Terms terms, AttributeSource unused) throws IOException {
            return new FilteredTermsEnum(terms.iterator(), false) {
                @Override
                protected AcceptStatus accept(BytesRef command) {
                    return filter.mayMatch(command.utf8ToString()) ? AcceptStatus.YES : AcceptStatus.NO;
                }
            };
        }

        @Override
        public void visit(QueryVisitor visitor) {
            visitor.visitLeaf(this);
        }

        @Override
        public String toString(String field) {
            return "/" + filter.command() + "/";
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Commands same && Objects.equals(filter.command(), same.filter.command());
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(filter.command());
        }
    }
}
