package dev.turnlog.read.format;

import java.text.NumberFormat;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Text for a terminal, which must not obey what a message holds. */
public final class Terminal {
    /** Controls but for line feed and tab, and the marks that reorder text. */
    private static final Pattern ACTIVE = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069&&[^\\n\\t]]");

    private static final Pattern SPACES = Pattern.compile("\\s+");

    /** Making a format for each number would take a tenth of the time that a list of threads does. */
    private static final ThreadLocal<NumberFormat> NUMBERS =
            ThreadLocal.withInitial(() -> NumberFormat.getIntegerInstance(Locale.ROOT));

    private Terminal() {}

    /** Shows each control character as an escape. */
    public static String safe(String text) {
        return ACTIVE.matcher(text.replace("\r\n", "\n"))
                .replaceAll(
                        match -> String.format("\\\\u%04x", (int) match.group().charAt(0)));
    }

    /** One line of at most that many columns. */
    public static String line(@Nullable String text, int columns) {
        String start = text == null ? "" : text.strip();
        boolean longer = start.length() > columns * 8;
        String flat = safe(
                SPACES.matcher(longer ? start.substring(0, columns * 8) : start).replaceAll(" "));
        if (!longer && width(flat) <= columns) {
            return flat;
        }
        var cut = new StringBuilder();
        int used = 0;
        for (int c : flat.codePoints().toArray()) {
            used += width(c);
            if (used >= columns) {
                break;
            }
            cut.appendCodePoint(c);
        }
        return cut + "…";
    }

    static int width(String text) {
        return text.codePoints().map(Terminal::width).sum();
    }

    private static int width(int c) {
        boolean wide = (c >= 0x2E80 && c <= 0xD7A3) || (c >= 0xFF01 && c <= 0xFF60) || (c >= 0x1F300 && c <= 0x3FFFD);
        return Character.getType(c) == Character.NON_SPACING_MARK ? 0 : wide ? 2 : 1;
    }

    /** Aligns rows under their heading. Columns whose heading opens with {@code >} align to the right. */
    public static String table(List<String> heading, List<List<String>> rows) {
        var all = new ArrayList<>(rows);
        all.add(0, heading.stream().map(name -> name.replace(">", "")).toList());
        int[] widths = new int[heading.size()];
        all.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], width(row.get(i)))));
        var table = new StringBuilder();
        for (List<String> row : all) {
            var line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                String padding = " ".repeat(widths[i] - width(row.get(i)));
                line.append(heading.get(i).startsWith(">") ? padding + row.get(i) : row.get(i) + padding)
                        .append("  ");
            }
            table.append(line.toString().stripTrailing()).append('\n');
        }
        return table.toString();
    }

    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String number(long number) {
        return NUMBERS.get().format(number);
    }

    public static String bytes(long bytes) {
        return bytes < 1_000_000
                ? String.format(Locale.ROOT, "%.1f kB", bytes / 1e3)
                : String.format(Locale.ROOT, "%,.1f MB", bytes / 1e6);
    }

    public static String duration(@Nullable Long millis) {
        if (millis == null) {
            return "";
        }
        return millis < 60_000
                ? String.format(Locale.ROOT, "%.1fs", millis / 1e3)
                : String.format(Locale.ROOT, "%dm%02ds", millis / 60_000, millis / 1000 % 60);
    }

    /** In the local zone, to the minute. */
    public static String time(@Nullable Instant instant) {
        return instant == null
                ? "-"
                : DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm").format(instant.atZone(ZoneId.systemDefault()));
    }

    /** Names with their numbers, on one line. */
    public static String counts(Map<String, Long> counts) {
        return counts.isEmpty()
                ? "none"
                : counts.entrySet().stream()
                        .map(count -> line(count.getKey(), 80) + " " + number(count.getValue()))
                        .collect(Collectors.joining(", "));
    }
}
