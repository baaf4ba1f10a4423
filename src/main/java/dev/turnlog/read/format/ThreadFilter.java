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
import java.util.function.BiConsumer;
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
    private static List<String> foldersOf(@Nullable String cwd) {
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

    /** A value that a thread can be chosen by. An index stores these, and {@link #test} compares them. */
    public record Facet(String name, String value) {}

    public static List<Facet> facetsOf(HistoryThread thread) {
        var facets = new ArrayList<>(
                facets(thread.status(), null, null, thread.config().model()));
        thread.provenance().forEach(seen -> facets.addAll(facets(null, seen.host(), null, null)));
        foldersOf(thread.config().cwd()).forEach(above -> facets.addAll(facets(null, null, above, null)));
        return facets;
    }

    /** The facets that a thread must have. */
    public List<Facet> wanted() {
        return facets(status, host, folder, model);
    }

    private static List<Facet> facets(
            @Nullable ThreadStatus status, @Nullable String host, @Nullable String folder, @Nullable String model) {
        var facets = new ArrayList<Facet>();
        BiConsumer<String, @Nullable String> add = (name, value) -> {
            if (value != null) {
                facets.add(new Facet(name, value));
            }
        };
        add.accept("status", status == null ? null : status.name());
        add.accept("host", host);
        add.accept("folder", folder);
        add.accept("model", model);
        return facets;
    }

    /** The earliest time of a last update that passes, in milliseconds. */
    public long earliest() {
        return since == null ? Long.MIN_VALUE : since.toEpochMilli();
    }

    /** The latest such time. */
    public long latest() {
        return until == null ? Long.MAX_VALUE : until.toEpochMilli() - 1;
    }

    @Override
    public boolean test(HistoryThread thread) {
        long updated = updated(thread);
        return updated >= earliest() && updated <= latest() && facetsOf(thread).containsAll(wanted());
    }
}
