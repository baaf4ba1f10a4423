package dev.turnlog.read.usage;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Spending;
import dev.turnlog.model.Usage;
import dev.turnlog.model.UsageRow;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.cost.Rates;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.Spellings;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Sums spending by the keys of a query. Every grouping has the same total. Give it the usage rows in any order, and
 * {@link #finish} each thread after its rows.
 */
public final class UsageReport {
    static final String UNKNOWN = "(unknown)";

    /** How the usage table names a model that the files do not. */
    private static final String UNKNOWN_MODEL = "unknown";

    final UsageQuery query;
    final Prices prices;

    private final Map<List<String>, Spent> groups = new HashMap<>();
    private final Map<String, Usage> inRows = new HashMap<>();
    private final Map<String, String> titles = new HashMap<>();
    private final Spellings folders = Spellings.ofFolders();
    private final Spellings repositories = Spellings.ofRepositories();
    private final SortedSet<String> unpriced = new TreeSet<>();

    /** The models whose price changes at a size of request that the usage table does not record, where that mattered. */
    final SortedSet<String> byMeanSize = new TreeSet<>();

    private int threadsWithoutRows;

    /**
     * One group.
     *
     * @param values its value for each of the query's keys
     * @param ids the same in the one form that all spellings of a folder or a repository share
     * @param title its thread's, if it is one thread's
     */
    public record Row(
            List<String> values, List<String> ids, @Nullable String title, Spent spent) {}

    public UsageReport(UsageQuery query, Prices prices) {
        this.query = query;
        this.prices = prices;
    }

    public void add(ListedThread thread, UsageRow row) {
        var usage = new Usage(row.inputTokens(), row.cachedInputTokens(), row.outputTokens());
        inRows.merge(row.threadId(), usage, Usage::plus);
        // The table dates a request to 1970 if nothing in its thread has a time.
        boolean dated = !row.periodStart().equals(Instant.EPOCH);
        if (query.includesModel(row.model())
                && (dated ? query.includesQuarter(row.periodStart()) : !query.isBounded())) {
            String model = row.model().equals(UNKNOWN_MODEL) ? UNKNOWN : row.model();
            Optional<Prices.Quote> quote = prices.quote(row);
            if (quote.isPresent() && !quote.get().isExact()) {
                byMeanSize.add(model);
            }
            book(
                    thread,
                    dated ? LocalDate.ofInstant(row.periodStart(), query.zone()) : null,
                    model,
                    priced(
                            model,
                            row.tier(),
                            quote.map(Prices.Quote::rates),
                            usage,
                            row.cacheWriteTokens(),
                            row.cacheWrite1hTokens()));
        }
    }

    /**
     * Adds what a thread spent beyond its rows, from its own sums by UTC day and model. A reader may lack the right to read rows,
     * and a thread that awaits its rebuild has none for its older requests.
     */
    public void finish(ListedThread thread) {
        Usage missing = less(
                thread.thread().usage(),
                requireNonNullElse(inRows.remove(thread.thread().threadId()), Usage.NONE));
        boolean matters = false;
        for (Spending spending : thread.thread().spending()) {
            Usage part = less(missing, less(missing, spending.usage()));
            missing = less(missing, part);
            if (part.equals(Usage.NONE) || !query.includesModel(spending.model())) {
                continue;
            }
            LocalDate day = day(spending);
            boolean counts = day == null ? !query.isBounded() : query.touchesDay(day);
            matters |= counts || day == null;
            if (counts) {
                String model = requireNonNullElse(spending.model(), UNKNOWN);
                book(
                        thread,
                        day,
                        model,
                        priced(
                                model,
                                Prices.DEFAULT_TIER,
                                prices.rates(model, Prices.DEFAULT_TIER, false),
                                part,
                                0,
                                0));
            }
        }
        threadsWithoutRows += matters ? 1 : 0;
    }

    private static @Nullable LocalDate day(Spending spending) {
        try {
            return spending.day() == null ? null : LocalDate.parse(spending.day());
        } catch (DateTimeException malformed) {
            return null;
        }
    }

    private static Usage less(Usage usage, Usage part) {
        return new Usage(
                Math.max(0, usage.inputTokens() - part.inputTokens()),
                Math.max(0, usage.cachedInputTokens() - part.cachedInputTokens()),
                Math.max(0, usage.outputTokens() - part.outputTokens()));
    }

    private Spent priced(
            String model, String tier, Optional<Rates> rates, Usage usage, long writes, long writesForAnHour) {
        if (rates.isPresent()) {
            return new Spent(usage, rates.get().cost(usage, writes, writesForAnHour), 0);
        }
        if (usage.totalTokens() > 0) {
            unpriced.add(tier.equals(Prices.DEFAULT_TIER) ? model : model + " (" + tier + ")");
        }
        return new Spent(usage, BigDecimal.ZERO, usage.totalTokens());
    }

    private void book(ListedThread listed, @Nullable LocalDate day, String model, Spent spent) {
        groups.merge(
                query.keys().stream()
                        .map(key -> requireNonNullElse(value(key, listed, day, model), UNKNOWN))
                        .toList(),
                spent,
                Spent::plus);
        HistoryThread thread = listed.thread();
        if (thread.title() != null && query.keys().contains(UsageKey.THREAD)) {
            titles.put(thread.threadId(), thread.title());
        }
    }

    /**
     * A week goes by its Monday. A thread that several hosts hold counts under the one that shipped it first, or
     * without the table of origins under the first by name.
     */
    private @Nullable String value(UsageKey key, ListedThread listed, @Nullable LocalDate day, String model) {
        HistoryThread thread = listed.thread();
        return switch (key.kind()) {
            case DAY -> day == null ? null : day.toString();
            case WEEK -> day == null ? null : day.with(DayOfWeek.MONDAY).toString();
            case MONTH -> day == null ? null : YearMonth.from(day).toString();
            case MODEL -> model;
            case FOLDER ->
                thread.config().cwd() == null
                        ? null
                        : folders.note(thread.config().cwd());
            case REPOSITORY -> listed.repository() == null ? null : repositories.note(listed.repository());
            case HOST ->
                listed.origin() != null
                        ? listed.origin().host()
                        : thread.provenance().stream()
                                .map(Sighting::host)
                                .findFirst()
                                .orElse(null);
            case OWNER -> listed.owner();
            case LABEL -> listed.labels().get(key.label());
            case THREAD -> thread.threadId();
            case AGENT -> listed.agent();
        };
    }

    /** The groups, in the order of their values. */
    public List<Row> rows() {
        return groups.entrySet().stream()
                .map(group -> row(group.getKey(), group.getValue()))
                .sorted(Comparator.comparing(row -> row.values().toArray(String[]::new), Arrays::compare))
                .toList();
    }

    private Row row(List<String> group, Spent spent) {
        var values = new ArrayList<String>();
        String title = null;
        for (UsageKey key : query.keys()) {
            String value = group.get(values.size());
            values.add(
                    key.kind() == UsageKey.Kind.FOLDER
                            ? folders.shown(value)
                            : key.kind() == UsageKey.Kind.REPOSITORY ? repositories.shown(value) : value);
            title = key.equals(UsageKey.THREAD) ? titles.get(value) : title;
        }
        return new Row(values, group, title, spent);
    }

    public Spent total() {
        return groups.values().stream().reduce(Spent.NOTHING, Spent::plus);
    }

    /** The threads whose titles its rows have. */
    public List<String> titledThreads() {
        return List.copyOf(titles.keySet());
    }

    /** The models that have no price, each with its tier unless that is the default. */
    public List<String> unpriced() {
        return List.copyOf(unpriced);
    }

    /** How many threads bear on the result with spending that has no usage rows. */
    public int threadsWithoutRows() {
        return threadsWithoutRows;
    }
}
