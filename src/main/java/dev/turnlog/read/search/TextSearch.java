package dev.turnlog.read.search;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.QueryBuilder;
import org.jspecify.annotations.Nullable;

/** Runs a query. It has no syntax: a passage matches if it has every word. */
public final class TextSearch {
    public static final int QUERY_CHARS = 500;

    static final String THREAD = "thread";
    static final String MESSAGE = "message";
    static final String ID = "id";
    static final String KEY = "key";
    static final String VIEW = "view";
    static final String FIELD = "field";
    static final String TIME = "time";
    static final String TITLE = "title";
    static final String TEXT = "text";

    private static final Analyzer WORDS = new WordAnalyzer();
    private static final int BEFORE_CHARS = 60;
    private static final int AFTER_CHARS = 140;

    /** Many passages of one message may match, so more are ranked than are wanted. */
    private static final int PASSAGES_PER_HIT = 10;

    private TextSearch() {}

    static String title(@Nullable String whole) {
        return Terminal.line(whole, 80);
    }

    /**
     * A message that matches.
     *
     * @param key its {@code nativeId}, else its id
     * @param view the view that it is in
     * @param field prompt, reply, tool_input or tool_output
     */
    public record Hit(
            String threadId,
            String id,
            String key,
            View view,
            String field,
            String timestamp,
            String title,
            Snippet snippet) {
        Hit titled(String newTitle) {
            return new Hit(threadId, id, key, view, field, timestamp, newTitle, snippet);
        }

        public ObjectNode json() {
            ObjectNode json = Json.object()
                    .put("threadId", threadId)
                    .put("id", id)
                    .put("key", key)
                    .put("view", JsonFormat.name(view))
                    .put("field", field)
                    .put("timestamp", timestamp.isEmpty() ? null : timestamp)
                    .put("title", title);
            json.putObject("snippet")
                    .put("before", snippet.before())
                    .put("match", snippet.match())
                    .put("after", snippet.after());
            return json;
        }
    }

    public record Snippet(String before, String match, String after) {}

    private record Word(String term, int start, int end) {}

    /**
     * Only a query's first {@link #QUERY_CHARS} characters count.
     *
     * @param threadIds the threads to keep to, or null for all
     */
    static List<Hit> find(IndexSearcher index, String text, @Nullable List<String> threadIds, int limit)
            throws IOException {
        IndexSearcher searcher = threadIds == null ? index : new BlindSearcher(index);
        var query = new BooleanQuery.Builder();
        List<String> first = List.of();
        for (String piece : Pattern.compile("[\\s\\p{Z}]+")
                .splitAsStream(text.substring(0, Math.min(text.length(), QUERY_CHARS)))
                .toList()) {
            Query phrase = new QueryBuilder(WORDS).createPhraseQuery(TEXT, piece);
            if (phrase != null) {
                query.add(phrase, BooleanClause.Occur.MUST);
                first = first.isEmpty() ? words(piece).stream().map(Word::term).toList() : first;
            }
        }
        // A filter alone would match every passage.
        if (threadIds != null && !first.isEmpty()) {
            query.add(LuceneIndex.anyOf(THREAD, threadIds), BooleanClause.Occur.FILTER);
        }
        var hits = new LinkedHashMap<String, Hit>();
        ScoreDoc[] ranked;
        do {
            ranked = searcher.search(query.build(), limit * PASSAGES_PER_HIT).scoreDocs;
            var messages = new HashSet<BytesRef>();
            StoredFields stored = searcher.storedFields();
            for (ScoreDoc found : ranked) {
                Document passage = stored.document(found.doc);
                String message = passage.get(THREAD) + "/" + passage.get(KEY);
                Hit before = hits.get(message);
                View view = View.valueOf(passage.get(VIEW));
                if (before == null && hits.size() == limit) {
                    break;
                }
                if (before == null || view.compareTo(before.view()) < 0) {
                    hits.put(message, hit(passage, view, first));
                }
                messages.add(new BytesRef(TextIndex.key(passage.get(THREAD), view, passage.get(ID))));
            }
            // A long turn may have filled the ranking by itself.
            query.add(new TermInSetQuery(MESSAGE, messages), BooleanClause.Occur.MUST_NOT);
        } while (hits.size() < limit && ranked.length == limit * PASSAGES_PER_HIT);
        return List.copyOf(hits.values());
    }

    private static Hit hit(Document passage, View view, List<String> phrase) throws IOException {
        return new Hit(
                passage.get(THREAD),
                passage.get(ID),
                passage.get(KEY),
                view,
                passage.get(FIELD),
                passage.get(TIME),
                passage.get(TITLE),
                snippet(passage.get(TEXT), phrase));
    }

    private static Snippet snippet(String text, List<String> phrase) throws IOException {
        List<Word> words = words(text);
        int at = Math.max(
                0, Collections.indexOfSubList(words.stream().map(Word::term).toList(), phrase));
        int start = words.get(at).start();
        int end = words.get(Math.min(words.size(), at + phrase.size()) - 1).end();
        return new Snippet(
                text.substring(boundary(text, start - BEFORE_CHARS), start),
                text.substring(start, boundary(text, Math.min(end, start + QUERY_CHARS))),
                text.substring(end, boundary(text, end + AFTER_CHARS)));
    }

    /** The nearest place that is in the text and not inside a character. */
    static int boundary(String text, int index) {
        int inside = Math.max(0, Math.min(index, text.length()));
        return inside > 0 && inside < text.length() && Character.isLowSurrogate(text.charAt(inside))
                ? inside - 1
                : inside;
    }

    private static List<Word> words(String text) throws IOException {
        var words = new ArrayList<Word>();
        try (TokenStream tokens = WORDS.tokenStream(TEXT, text)) {
            CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
            OffsetAttribute offsets = tokens.addAttribute(OffsetAttribute.class);
            tokens.reset();
            while (tokens.incrementToken()) {
                words.add(new Word(term.toString(), offsets.startOffset(), offsets.endOffset()));
            }
            tokens.end();
        }
        return words;
    }
}
