package dev.turnlog.read.search;

import dev.turnlog.read.format.Terminal;

/** A match, with the text around it. */
public record Snippet(String before, String match, String after) {
    private static final int BEFORE_CHARS = 60;
    private static final int AFTER_CHARS = 140;

    static Snippet of(String text, int start, int end) {
        return new Snippet(
                text.substring(boundary(text, start - BEFORE_CHARS), start),
                text.substring(start, boundary(text, Math.min(end, start + SearchWords.CHARS))),
                text.substring(end, boundary(text, end + AFTER_CHARS)));
    }

    /** The nearest place that is in the text and not inside a character. */
    public static int boundary(String text, int index) {
        int inside = Math.max(0, Math.min(index, text.length()));
        return inside > 0 && inside < text.length() && Character.isLowSurrogate(text.charAt(inside))
                ? inside - 1
                : inside;
    }

    /** On one line that is safe to show, with the match between guillemets. */
    public String line(int columns) {
        return Terminal.line(before + "«" + match + "»" + after, columns);
    }
}
