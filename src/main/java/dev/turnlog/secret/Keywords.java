package dev.turnlog.secret;

import java.util.Arrays;

/** Finds the places where a built-in rule may match. Every byte passes here, so it looks only at a table of three letters. */
final class Keywords {
    private static final int GRAM_MASK = (1 << 15) - 1;

    /** The keywords that begin with each three characters. Keeping five bits of each folds their case. */
    private static final Keyword[][] BY_START = new Keyword[GRAM_MASK + 1][];

    private static final boolean[] STARTS = new boolean[GRAM_MASK + 1];

    private record Keyword(String text, int rule) {}

    interface Visitor {
        void at(int rule, int index);
    }

    static {
        for (int rule = 0; rule < BuiltInRules.ALL.size(); rule++) {
            for (String text : BuiltInRules.ALL.get(rule).keywords()) {
                int gram = next(next(next(0, text.charAt(0)), text.charAt(1)), text.charAt(2));
                Keyword[] known = STARTS[gram] ? BY_START[gram] : new Keyword[0];
                BY_START[gram] = Arrays.copyOf(known, known.length + 1);
                BY_START[gram][known.length] = new Keyword(text, rule);
                STARTS[gram] = true;
            }
        }
    }

    private static int next(int gram, int character) {
        return (gram << 5 | (character & 31)) & GRAM_MASK;
    }

    /** Whether raw bytes have a keyword, or may hide one behind an escape or in UTF-16. */
    static boolean mayBeIn(byte[] raw, int from, int to) {
        int gram = 0;
        for (int i = from; i < to; i++) {
            byte b = raw[i];
            gram = next(gram, b);
            if ((STARTS[gram] && i - 2 >= from && isAt(BY_START[gram], raw, i - 2, to))
                    || b == 0
                    || (b == '\\' && hidesAscii(raw, i + 1, to))) {
                return true;
            }
        }
        return false;
    }

    private static boolean hidesAscii(byte[] raw, int escape, int to) {
        return (escape < to && raw[escape] == '/')
                || (escape + 3 < to
                        && raw[escape] == 'u'
                        && raw[escape + 1] == '0'
                        && raw[escape + 2] == '0'
                        && raw[escape + 3] > '1');
    }

    private static boolean isAt(Keyword[] keywords, byte[] raw, int start, int to) {
        for (Keyword keyword : keywords) {
            int same = 0;
            while (same < keyword.text.length()
                    && start + same < to
                    && (raw[start + same] | 32) == (keyword.text.charAt(same) | 32)) {
                same++;
            }
            if (same == keyword.text.length()) {
                return true;
            }
        }
        return false;
    }

    static void find(String text, Visitor visitor) {
        int gram = 0;
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            gram = next(gram, chars[i]);
            if (STARTS[gram]) {
                for (Keyword keyword : BY_START[gram]) {
                    if (text.regionMatches(true, i - 2, keyword.text, 0, keyword.text.length())) {
                        visitor.at(keyword.rule, i - 2);
                    }
                }
            }
        }
    }
}
