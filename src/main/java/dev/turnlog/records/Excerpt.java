package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * A text as a table holds it: whole if it is short, and otherwise its two ends around an ellipsis. Lengths are in code
 * points, as SQL counts them.
 *
 * @param chars the length of the whole text
 */
public record Excerpt(String text, long chars) {
    /** The limit of a message's text. */
    public static final int MESSAGE_CHARS = 65_536;

    /** The limit of any other text. */
    public static final int CHARS = 1000;

    public static final Excerpt EMPTY = new Excerpt("", 0);

    public static Excerpt of(String whole, int limit) {
        return new Excerpt(cut(whole, limit), whole.codePointCount(0, whole.length()));
    }

    /** The excerpt of the whole text with more after it. The ends are all that this needs. */
    public Excerpt plus(String joint, String more, int limit) {
        Excerpt added = of(more, limit);
        return new Excerpt(cut(text + joint + added.text, limit), chars + joint.length() + added.chars);
    }

    public static @Nullable String cut(@Nullable String text) {
        return text == null ? null : cut(text, CHARS);
    }

    public static String cut(String text, int limit) {
        if (text.length() > 2 * limit || (text.length() > limit && text.codePointCount(0, text.length()) > limit)) {
            return clean(text.substring(0, offset(text, 0, limit / 2))) + "…"
                    + clean(text.substring(offset(text, text.length(), -((limit - 1) / 2))));
        }
        return clean(text);
    }

    /** Whether a text of a table looks like one that was cut. */
    public static boolean mayBeCut(String text) {
        return text.length() >= CHARS
                && text.codePointCount(0, text.length()) == CHARS
                && text.charAt(offset(text, 0, CHARS / 2)) == '…';
    }

    /** Counting is far quicker than stepping, and in most texts each code point is one char. */
    private static int offset(String text, int from, int codePoints) {
        int first = Math.max(0, Math.min(from, from + codePoints - 1));
        int last = Math.min(text.length(), Math.max(from, from + codePoints + 1));
        return text.codePointCount(first, last) == last - first
                ? from + codePoints
                : text.offsetByCodePoints(from, codePoints);
    }

    /** PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. Replacing them first makes a text equal its stored copy. */
    public static String clean(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == 0 || Character.isSurrogate(c)) {
                return new String(text.getBytes(UTF_8), UTF_8).replace('\0', '\uFFFD');
            }
        }
        return text;
    }
}
