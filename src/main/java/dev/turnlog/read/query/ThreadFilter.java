package dev.turnlog.read.query;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Repositories;
import dev.turnlog.support.Times;
import dev.turnlog.support.WrongInput;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which threads to list. A null part lets all through.
 *
 * @param statuses any of them matches, and none lets all through
 * @param folder matches that working folder and those under it. It is a whole path, or an end of one in any case.
 * @param model matches the latest model, and {@code usedModel} one that the thread has had at any time
 * @param repository matches a repository's address or an end of it, such as {@code acme/shop}
 * @param labels all of them must be those of its first origin
 * @param silent whether neither it nor any sub-agent under it has written for {@link #SILENCE}. Only an index can tell.
 */
public record ThreadFilter(
        Set<ThreadStatus> statuses,
        @Nullable String host,
        @Nullable String folder,
        @Nullable String model,
        @Nullable Instant since,
        @Nullable Instant until,
        @Nullable String repository,
        @Nullable String branch,
        @Nullable ThreadKind kind,
        @Nullable String usedModel,
        @Nullable String agent,
        Map<String, String> labels,
        @Nullable Boolean silent)
        implements Predicate<ListedThread> {
    public static final ThreadFilter ALL =
            new ThreadFilter(Set.of(), null, null, null, null, null, null, null, null, null, null, Map.of(), null);

    public static final Comparator<HistoryThread> NEWEST_FIRST = Comparator.comparingLong(ThreadFilter::updated)
            .thenComparing(HistoryThread::threadId)
            .reversed();

    /** A listed thread does not say which models it has had, so only an index has this facet. */
    public static final String USED_MODEL = "usedModel";

    public static final Duration SILENCE = Duration.ofMinutes(10);

    private static final String FOLDER_END = "folderEnd";

    /** A deeper folder is found by the ends of itself and of the nearest above it. */
    private static final int NAMED_LEVELS = 16;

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
            throw new WrongInput("a time is like 2026-01-02, 2026-01-02T03:04:05Z, 30m, 12h or 7d");
        }
        return Instant.ofEpochMilli(millis);
    }

    public ThreadFilter {
        folder = folder == null ? null : FolderPaths.identity(folder);
        repository = repository == null ? null : Repositories.identity(repository);
    }

    public static List<Facet> facetsOf(ListedThread listed) {
        HistoryThread thread = listed.thread();

        String repository = listed.repository();
        return Facet.all(
                Facet.of("status", thread.status()),
                Facet.of("model", thread.config().model()),
                facetsOfPlace(thread.provenance(), thread.config().cwd(), listed.labels()).stream(),
                Stream.ofNullable(thread.config().cwd())
                        .flatMap(cwd -> FolderPaths.withThoseAbove(cwd).stream())
                        .limit(NAMED_LEVELS)
                        .flatMap(above -> Facet.ofEnds(FOLDER_END, plainly(above))),
                repository == null ? Stream.empty() : Facet.ofEnds("repository", Repositories.identity(repository)),
                Facet.of("branch", listed.branch()),
                Facet.of("kind", listed.kind()),
                Facet.of("agent", listed.agent()));
    }

    private static String plainly(String folder) {
        return folder.replace('\\', '/').toLowerCase(Locale.ROOT);
    }

    /** The facets that say where a thread is, and whose. */
    static List<Facet> facetsOfPlace(List<Sighting> provenance, @Nullable String cwd, Map<String, String> labels) {
        return Facet.all(
                Facet.ofLabels(labels),
                provenance.stream().map(seen -> new Facet("host", seen.host())),
                cwd == null
                        ? Stream.empty()
                        : FolderPaths.withThoseAbove(cwd).stream().map(above -> new Facet("folder", above)));
    }

    /** The same filter, but its model may be any that a thread has had. */
    public ThreadFilter withModelAtAnyTime() {
        return model == null || usedModel != null
                ? this
                : new ThreadFilter(
                        statuses,
                        host,
                        folder,
                        null,
                        since,
                        until,
                        repository,
                        branch,
                        kind,
                        model,
                        agent,
                        labels,
                        silent);
    }

    /** The facets that a thread must have. */
    public List<Facet> wanted() {
        return Facet.all(
                Facet.of("host", host),
                folder == null || folder.isEmpty() || folder.startsWith("/") || FolderPaths.isWindows(folder + "\\")
                        ? Facet.of("folder", folder)
                        : Facet.of(FOLDER_END, plainly(folder)),
                Facet.of("model", model),
                Facet.of("repository", repository),
                Facet.of("branch", branch),
                Facet.of("kind", kind),
                Facet.of("agent", agent),
                Facet.of(USED_MODEL, usedModel),
                Facet.ofLabels(labels));
    }

    /** The values of the facet {@code status} of which a thread must have one, unless there are none. */
    public List<String> wantedStatuses() {
        return statuses.stream().map(ThreadStatus::toString).toList();
    }

    /** The tables without which it cannot be applied. */
    public List<Table<?>> neededTables() {
        var tables = new ArrayList<Table<?>>();
        if (repository != null || branch != null || kind != null || agent != null) {
            tables.add(Table.THREADS);
        }
        if (!labels.isEmpty()) {
            tables.add(Table.ORIGINS);
        }
        return tables;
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
    public boolean test(ListedThread listed) {
        long updated = updated(listed.thread());
        return updated >= earliest()
                && updated <= latest()
                && (statuses.isEmpty() || statuses.contains(listed.thread().status()))
                && facetsOf(listed).containsAll(wanted());
    }
}
