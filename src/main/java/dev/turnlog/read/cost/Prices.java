package dev.turnlog.read.cost;

import dev.turnlog.model.UsageRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what a model's tokens cost. It never takes the price of a similar model or of another tier. It is safe to share. */
public final class Prices {
    public static final String DEFAULT_TIER = "default";

    private static final String LISTED_ON = "2026-10-12";
    private static final String LISTED = "list prices of " + LISTED_ON;
    private static final String OPENAI = "openai/";
    /** What gateways and clouds put before a model's name, such as {@code azure/} and {@code us.openai.}. */
    private static final Pattern PROVIDER = Pattern.compile("^(?:.*/)?(?:(?:[a-z-]+\\.)?(?:openai|anthropic)\\.)?");

    /** What they put after it: a date, a revision, or the size of the context. */
    private static final Pattern EDITION =
            Pattern.compile("(?:[-@]\\d{4}-?\\d\\d-?\\d\\d)?(?:-v?\\d:\\d|-v\\d)?(?:\\[1m])?$");

    /** Past this, the usage table marks a request as long, unless the list has another size for its model. */
    private static final long LONG_CONTEXT_TOKENS = 272_000;

    private final ListPrices list = ListPrices.read();

    /** The first that has a model decides. */
    private final List<Map<String, Tariff>> tables;

    private final String source;

    /**
     * The rates for the requests of one row of the usage table.
     *
     * @param isExact false if the price changes at a size that the table does not record, and its requests may lie on both sides
     */
    public record Quote(Rates rates, boolean isExact) {}

    private Prices(Map<String, Tariff> file, String source) {
        this.tables = List.of(file, list.models());
        this.source = source;
    }

    public static Prices listed() {
        return new Prices(Map.of(), LISTED);
    }

    /**
     * The prices in a file of LiteLLM's format, and the list prices of the models that it lacks.
     *
     * @throws Failure if the file is broken
     */
    public static Prices from(Path file) throws IOException {
        return new Prices(
                withPlainNames(PriceFile.read(file)), "the prices in " + file.getFileName() + ", else " + LISTED);
    }

    /**
     * Codex names a model without its provider. OpenAI's entry stands for that name, else those of other providers if they
     * agree. That one of them gives a model away says nothing about its price.
     */
    private static Map<String, Tariff> withPlainNames(Map<String, Tariff> file) {
        var all = new HashMap<>(file);
        var offers = new HashMap<String, Set<Tariff>>();
        file.forEach((name, tariff) -> {
            if (name.startsWith(OPENAI)) {
                all.putIfAbsent(name.substring(OPENAI.length()), tariff);
            } else if (!tariff.isFree()) {
                offers.computeIfAbsent(name.substring(name.lastIndexOf('/') + 1), unused -> new HashSet<>())
                        .add(tariff);
            }
        });
        offers.forEach((name, tariffs) -> {
            if (tariffs.size() == 1) {
                all.putIfAbsent(name, tariffs.iterator().next());
            }
        });
        return all;
    }

    /** Where the prices come from, as words for the user. */
    public String source() {
        return source;
    }

    /**
     * The rates for a request that is long by the usage table's mark, or as short as can be. It is empty if the model
     * has no price in this tier.
     */
    public Optional<Rates> rates(String model, String tier, boolean longContext) {
        return tariff(model)
                .flatMap(tariff -> tariff.rates(tier.toLowerCase(Locale.ROOT), longContext ? longPast(model) + 1 : 0));
    }

    /** Where a row's requests may differ in their rates, it goes by their mean size. */
    public Optional<Quote> quote(UsageRow row) {
        long longPast = longPast(row.model());
        long least = row.longContext() ? longPast + 1 : 0;
        long most = row.longContext() ? Math.max(least, row.inputTokens()) : Math.min(longPast, row.inputTokens());
        long mean = Math.max(least, Math.min(most, row.inputTokens() / Math.max(1, row.requestCount())));
        String tier = row.tier().toLowerCase(Locale.ROOT);
        return tariff(row.model())
                .flatMap(tariff -> tariff.rates(tier, mean)
                        .map(rates -> new Quote(
                                rates,
                                row.requestCount() <= 1
                                        || tariff.rates(tier, least).equals(tariff.rates(tier, most)))));
    }

    /** Every name that has a price as it stands. */
    public SortedSet<String> models() {
        var names = new TreeSet<>(list.aliases().keySet());
        tables.forEach(table -> names.addAll(table.keySet()));
        return names;
    }

    /** Every name of a tier in which a model has a price. */
    public SortedSet<String> tiers(String model) {
        return tariff(model).stream()
                .flatMap(tariff -> Stream.concat(tariff.tiers().stream(), Tariff.SAME_TIER.keySet().stream())
                        .filter(tier -> tariff.rates(tier, 0).isPresent()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private long longPast(String model) {
        return tariff(model, List.of(list.models()))
                .map(listed -> listed.steps().higherKey(0L))
                .orElse(LONG_CONTEXT_TOKENS);
    }

    private Optional<Tariff> tariff(String model) {
        return tariff(model, tables);
    }

    private Optional<Tariff> tariff(String model, List<Map<String, Tariff>> among) {
        String given = model.toLowerCase(Locale.ROOT);
        String plain = PROVIDER.matcher(given).replaceFirst("");
        String undated = EDITION.matcher(plain).replaceFirst("");
        // Providers write a version with a dot or with a dash.
        List<String> names = List.of(
                given,
                plain,
                undated,
                undated.replaceFirst("(?<=\\d)-(?=\\d)", "."),
                undated.replace('.', '-'),
                list.aliases().getOrDefault(undated, undated));
        return among.stream()
                .flatMap(table -> names.stream().flatMap(name -> Stream.ofNullable(table.get(name))))
                .findFirst();
    }
}
