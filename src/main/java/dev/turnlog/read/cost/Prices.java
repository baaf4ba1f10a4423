package dev.turnlog.read.cost;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds what a model's tokens cost. It never takes the price of a similar model or of another tier. It is safe to share. */
public final class Prices {
    public static final String DEFAULT_TIER = "default";

    private static final String LISTED_ON = "2026-10-12";
    private static final String LISTED = "OpenAI's list prices of " + LISTED_ON;
    private static final String OPENAI = "openai/";
    private static final Pattern DATED = Pattern.compile("-\\d{4}-\\d\\d-\\d\\d$");

    /** The first that has a model decides. */
    private final List<Map<String, Tariff>> tables;

    private final String source;

    private Prices(List<Map<String, Tariff>> tables, String source) {
        this.tables = tables;
        this.source = source;
    }

    public static Prices listed() {
        return new Prices(List.of(ListPrices.read()), LISTED);
    }

    /**
     * The prices in a file of LiteLLM's format, and the list prices of the models that it lacks.
     *
     * @throws Failure if the file is broken
     */
    public static Prices from(Path file) throws IOException {
        return new Prices(
                List.of(withPlainNames(PriceFile.read(file)), ListPrices.read()),
                "the prices in " + file.getFileName() + ", else " + LISTED);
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

    /** The rates for requests of one kind. The result is empty if the model has no price in this tier. */
    public Optional<Rates> rates(String model, String tier, boolean longContext) {
        String given = model.toLowerCase(Locale.ROOT);
        String plain = given.startsWith(OPENAI) ? given.substring(OPENAI.length()) : given;
        List<String> names = List.of(given, plain, DATED.matcher(plain).replaceFirst(""));
        for (Map<String, Tariff> table : tables) {
            for (String name : names) {
                Tariff tariff = table.get(name);
                if (tariff != null) {
                    return tariff.rates(tier.toLowerCase(Locale.ROOT), longContext);
                }
            }
        }
        return Optional.empty();
    }
}
