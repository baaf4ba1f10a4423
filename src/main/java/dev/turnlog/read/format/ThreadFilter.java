package dev.turnlog.read.format;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.support.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which threads to list. A null part lets all through.
 *
 * @param folder matches that working folder and those under it
 */
public record ThreadFilter(
        @Nullable ThreadStatus status,
        @Nullable String host,
        @Nullable String folder,
        @Nullable String model,
        @Nullable Instant since,
        @Nullable Instant until)
        implements Predicate<HistoryThread> {

    public static final Comparator<HistoryThread> NEWEST_FIRST = Comparator.comparingLong(ThreadFilter::updated)
            .thenComparing(HistoryThread::threadId)
            .reversed();

    private static final Pattern AGO = Pattern.compile("(\\d{1,6})([mhd])");

    public static long updated(HistoryThread thread) {
        return requireNonNullElse(Times.millis(thread.updatedAt()), 0L);
    }

    /** Reads a date, which starts at midnight UTC, a time with its zone, or an age such as {@code 7d}. */
    public static Instant time(String text) {
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            return Instant.now().minus(Duration.parse(ago.group(2).equals("d") ? "P" + text : "PT" + text));
        }
        Long millis = Times.millis(text.contains("T") ? text : text + "T00:00:00Z");
        if (millis == null) {
            throw new IllegalArgumentException("a time is like 2026-01-02, 2026-01-02T03:04:05Z, 30m, 12h or 7d");
        }
        return Instant.ofEpochMilli(millis);
    }

    /** A folder and those above it. */
    public static List<String> foldersOf(@Nullable String cwd) {
        var folders = new ArrayList<String>();
        for (int end = cwd == null ? -1 : cwd.length();
                cwd != null && end >= 0;
                end = Math.max(cwd.lastIndexOf('/', end - 1), cwd.lastIndexOf('\\', end - 1))) {
            folders.add(cwd.substring(0, end));
        }
        return folders;
    }

    public ThreadFilter {
        folder = folder == null ? null : folder.replaceAll("[/\\\\]$", "");
    }

    @Override
    public boolean test(HistoryThread thread) {
        return (status == null || status == thread.status())
                && (host == null
                        || thread.provenance().stream()
                                .anyMatch(seen -> seen.host().equals(host)))
                && (folder == null || foldersOf(thread.config().cwd()).contains(folder))
                && (model == null || model.equals(thread.config().model()))
                && (since == null || updated(thread) >= since.toEpochMilli())
                && (until == null || updated(thread) < until.toEpochMilli());
    }
}
