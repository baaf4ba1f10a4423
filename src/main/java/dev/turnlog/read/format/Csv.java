package dev.turnlog.read.format;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CSV that is safe to open in a spreadsheet. */
public final class Csv {
    /** A spreadsheet takes these for the start of a formula, even after spaces. */
    private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Z}]*[=+\\-@＝＋－＠]");

    private Csv() {}

    /** Numbers and truth values stay as they are, and all else is quoted text. */
    public static String row(@Nullable Object... cells) {
        return Arrays.stream(cells).map(Csv::cell).collect(Collectors.joining(","));
    }

    private static String cell(@Nullable Object value) {
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return Objects.toString(value, "");
        }
        String text = Terminal.safe(value.toString());
        return "\"" + (FORMULA.matcher(text).lookingAt() ? "'" : "") + text.replace("\"", "\"\"") + "\"";
    }

    /** The named columns of a table's row. A list is written as JSON. */
    public static String row(JsonNode row, List<String> columns) {
        return row(columns.stream()
                .map(row::path)
                .map(value -> value.isNull()
                        ? null
                        : value.isNumber()
                                ? value.numberValue()
                                : value.isBoolean() ? (Object) value.booleanValue() : Json.text(value))
                .toArray());
    }
}
