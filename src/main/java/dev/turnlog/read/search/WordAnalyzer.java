package dev.turnlog.read.search;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.analysis.pattern.PatternReplaceCharFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.util.ArrayUtil;

/**
 * Splits text as code needs it: at everything but letters and digits, so that {@code invoice} is found in
 * {@code src/invoice.js}. In scripts whose words run together, such as Chinese, Korean and Thai, each character is
 * a word, and a query finds them in sequence.
 */
final class WordAnalyzer extends Analyzer {
    /** The field in which camelCase names are taken apart. It is a second one, since a phrase must find {@code GitHub} in any case. */
    static final String PARTS = "parts";

    /** The last letter of a part: before a capital, or at the end of an acronym as in {@code HTTPServer}. */
    private static final Pattern PART_END = Pattern.compile("([\\p{Ll}\\d](?=\\p{Lu})|\\p{Lu}(?=\\p{Lu}\\p{Ll}{2}))");

    /** A longer run with no space is data such as base64, whose parts would only fill the index. */
    private static final int RUN_CHARS = 400;

    @Override
    protected Reader initReader(String field, Reader text) {
        return field.equals(PARTS) ? new PatternReplaceCharFilter(PART_END, "$1 ", text) : text;
    }

    @Override
    public int getPositionIncrementGap(String field) {
        return 1;
    }

    /** The stretches between spaces that have a camelCase name. Only these need the second field. */
    static List<String> camelRuns(String text) {
        var runs = new ArrayList<String>();
        boolean isCamel = false;
        for (int start = 0, at = 0; at <= text.length(); at++) {
            char c = at < text.length() ? text.charAt(at) : ' ';
            if (c <= ' ') {
                if (isCamel && at - start <= RUN_CHARS) {
                    runs.add(text.substring(start, at));
                }
                start = at + 1;
                isCamel = false;
            } else if (!isCamel && at > start && Character.isUpperCase(c)) {
                char before = text.charAt(at - 1);
                isCamel = Character.isUpperCase(before)
                        ? at + 1 < text.length() && Character.isLowerCase(text.charAt(at + 1))
                        : Character.isLetterOrDigit(before);
            }
        }
        return runs;
    }

    @Override
    protected TokenStreamComponents createComponents(String field) {
        var splitter = new Splitter();
        return new TokenStreamComponents(splitter, new ASCIIFoldingFilter(splitter));
    }

    record Word(String term, int start, int end) {}

    List<Word> words(String field, String text) {
        var words = new ArrayList<Word>();
        try (TokenStream tokens = tokenStream(field, text)) {
            CharTermAttribute term = tokens.addAttribute(CharTermAttribute.class);
            OffsetAttribute offsets = tokens.addAttribute(OffsetAttribute.class);
            tokens.reset();
            while (tokens.incrementToken()) {
                words.add(new Word(term.toString(), offsets.startOffset(), offsets.endOffset()));
            }
            tokens.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return words;
    }

    /** The first place from this index on where a cut splits neither a word nor a character. */
    static int wordEdge(String text, int index) {
        int at = Math.min(index, text.length());
        if (at > 0 && at < text.length() && Character.isSurrogatePair(text.charAt(at - 1), text.charAt(at))) {
            at++;
        }
        while (at > 0
                && at < text.length()
                && continuesWord(text.codePointBefore(at))
                && continuesWord(text.codePointAt(at))) {
            at += Character.charCount(text.codePointAt(at));
        }
        return at;
    }

    private static boolean continuesWord(int c) {
        return !Splitter.standsAlone(c)
                && (Splitter.isLetter(c) || (c > 127 && Character.getType(c) == Character.NON_SPACING_MARK));
    }

    private static final class Splitter extends Tokenizer {
        /** Longer runs are hashes and base64, of which the start is enough. */
        private static final int WORD_CHARS = 64;

        private static final Set<Character.UnicodeScript> UNSPACED = EnumSet.of(
                Character.UnicodeScript.HANGUL,
                Character.UnicodeScript.THAI,
                Character.UnicodeScript.LAO,
                Character.UnicodeScript.KHMER,
                Character.UnicodeScript.MYANMAR);

        private static final Pattern MARKS = Pattern.compile("\\p{Mn}");

        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);
        private char[] text = new char[4096];
        private int length;
        private int at;

        @Override
        public void reset() throws IOException {
            super.reset();
            length = 0;
            for (int read; (read = input.read(text, length, text.length - length)) > 0; ) {
                length += read;
                text = ArrayUtil.grow(text, length + 1);
            }
            at = 0;
        }

        @Override
        public boolean incrementToken() {
            clearAttributes();
            while (at < length && !isLetter(Character.codePointAt(text, at, length))) {
                at++;
            }
            if (at == length) {
                return false;
            }
            int start = at;
            while (at < length && text[at] < 128 && isLetter(text[at])) {
                at++;
            }
            boolean ascii = true;
            for (boolean more = true; more && at < length; ) {
                int c = Character.codePointAt(text, at, length);
                boolean alone = standsAlone(c);
                more = at == start || continuesWord(c);
                if (more) {
                    ascii &= c < 128;
                    at += Character.charCount(c);
                    more = !alone;
                }
            }
            // A Korean syllable may be written as its letters.
            while (at < length && text[at] >= 0x1160 && text[at] <= 0x11FF) {
                at++;
            }
            int end = Math.min(at, start + WORD_CHARS);
            if (ascii) {
                for (int i = start; i < end; i++) {
                    // Digits have this bit already.
                    term.append((char) (text[i] | 0x20));
                }
            } else {
                String bare = MARKS.matcher(
                                Normalizer.normalize(new String(text, start, end - start), Normalizer.Form.NFKD))
                        .replaceAll("");
                term.append(bare.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT));
            }
            offsets.setOffset(correctOffset(start), correctOffset(at - 1) + 1);
            return true;
        }

        @Override
        public void end() throws IOException {
            super.end();
            offsets.setOffset(correctOffset(length), correctOffset(length));
        }

        private static boolean isLetter(int c) {
            return c < 128
                    ? (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')
                    : Character.isLetterOrDigit(c);
        }

        private static boolean standsAlone(int c) {
            return c >= 0xE00
                    && Character.isLetter(c)
                    && (Character.isIdeographic(c)
                            || (c >= 0x3040 && c <= 0x30FF)
                            || UNSPACED.contains(Character.UnicodeScript.of(c)));
        }
    }
}
