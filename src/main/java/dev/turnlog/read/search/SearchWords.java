package dev.turnlog.read.search;

import dev.turnlog.support.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a query's text asks for. Its only syntax is a pair of quotes.
 *
 * @param phrases runs of words, each of which a passage must have in that order
 * @param idStart the text as the start of a thread's id, if it is long enough to mean one
 */
record SearchWords(List<List<String>> phrases, @Nullable String idStart) {
    /** Only this many of a query's characters count. */
    static final int CHARS = 500;

    private static final int SHORTEST_ID = 4;
    private static final WordAnalyzer ANALYZER = new WordAnalyzer();

    /** Phones and word processors curl the quotes that are typed. */
    private static final Pattern QUOTED = Pattern.compile("[\"“”„]([^\"“”„]*)[\"“”„]");

    private static final Pattern SPACES = Pattern.compile("[\\s\\p{Z}]+");

    record Span(int start, int end) {}

    static SearchWords of(String whole) {
        String text = whole.substring(0, Math.min(whole.length(), CHARS));
        var runs = new ArrayList<String>();
        int from = 0;
        for (Matcher quoted = QUOTED.matcher(text); quoted.find(); from = quoted.end()) {
            SPACES.splitAsStream(text.substring(from, quoted.start())).forEach(runs::add);
            runs.add(quoted.group(1));
        }
        SPACES.splitAsStream(text.substring(from)).forEach(runs::add);
        String id = text.strip().toLowerCase(Locale.ROOT);
        return new SearchWords(
                runs.stream()
                        .map(run -> termsOf(ANALYZER.words(run)))
                        .filter(terms -> !terms.isEmpty())
                        .toList(),
                id.length() >= SHORTEST_ID && Limits.isThreadId(id) ? id : null);
    }

    private static List<String> termsOf(List<WordAnalyzer.Word> words) {
        return words.stream().map(WordAnalyzer.Word::term).toList();
    }

    boolean startsId(String threadId) {
        return idStart != null && threadId.toLowerCase(Locale.ROOT).startsWith(idStart);
    }

    /** Where the first phrase first stands in a text, or null if that lacks any phrase. */
    @Nullable
    Span placeIn(String text) {
        List<WordAnalyzer.Word> words = ANALYZER.words(text);
        List<String> phrase = phrases.get(0);
        List<String> terms = termsOf(words);
        if (phrases.stream().anyMatch(each -> Collections.indexOfSubList(terms, each) < 0)) {
            return null;
        }
        int at = Collections.indexOfSubList(terms, phrase);
        return new Span(words.get(at).start(), words.get(at + phrase.size() - 1).end());
    }
}
