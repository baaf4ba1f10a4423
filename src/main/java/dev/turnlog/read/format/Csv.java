package dev.turnlog.read.format;

import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CSV that is safe to open in a spreadsheet. */
public final class Csv {
    /** A spreadsheet takes these for the start of a formula, even after spaces. */
    private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Z}]*[=+\\-@＝＋－＠]");

    private Csv() {}

    /** Numbers stay numbers, and all else is quoted text. */
    public static String row(@Nullable Object... cells) {
        return Arrays.stream(cells).map(Csv::cell).collect(Collectors.joining(","));
    }

    private static String cell(@Nullable Object value) {
        if (value == null || value instanceof Number) {
            return Objects.toString(value, "");
        }
        String text = Terminal.safe(value.toString());
        return "\"" + (FORMULA.matcher(text).lookingAt() ? "'" : "") + text.replace("\"", "\"\"") + "\"";
    }
}
