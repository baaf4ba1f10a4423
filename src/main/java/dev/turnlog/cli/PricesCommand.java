package dev.turnlog.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Table;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.cost.Rates;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.open.OpenHistory;
import dev.turnlog.runtime.Target;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "prices",
        description =
                "Print the rates by which cost is estimated, in dollars for a million tokens. They join the usage table by model, tier and long_context.",
        footer = "  turnlog prices --csv > prices.csv")
final class PricesCommand extends TopicsCommand {
    private static final List<String> COLUMNS = List.of(
            "model", "tier", "long_context", "input", "cached_input", "cache_write", "cache_write_1h", "output");

    @Mixin
    PriceOptions pricing = new PriceOptions();

    @Mixin
    TableOptions output = new TableOptions();

    @Override
    void run() throws IOException, InterruptedException {
        output.check(target);
        Prices prices = pricing.read();
        SortedSet<String> models = prices.models();
        addModelsInUse(models);
        var rows = new ArrayList<ObjectNode>();
        models.forEach(model -> prices.tiers(model)
                .forEach(tier -> Stream.of(false, true)
                        .forEach(isLong -> rows.add(row(
                                model,
                                tier,
                                isLong,
                                prices.rates(model, tier, isLong).orElseThrow())))));
        if (output.json) {
            rows.forEach(new JsonFormat(Screen.OUT)::line);
        } else if (output.csv) {
            Screen.print(String.join(",", COLUMNS));
            rows.forEach(row -> Screen.print(Csv.row(row, COLUMNS)));
        } else {
            Screen.print(Terminal.table(
                            List.of(
                                    "MODEL",
                                    "TIER",
                                    "LONG CONTEXT",
                                    ">INPUT",
                                    ">CACHED",
                                    ">WRITTEN",
                                    ">FOR 1 H",
                                    ">OUTPUT"),
                            rows.stream()
                                    .map(row -> row.valueStream()
                                            .map(cell -> Terminal.line(cell.asText(), 60))
                                            .toList())
                                    .toList())
                    .stripTrailing());
        }
        Screen.flush();
        Screen.say("These are " + prices.source() + ".");
    }

    /** A join needs each model as the set spells it, and providers have more spellings than could be listed. */
    private void addModelsInUse(Set<String> models) throws IOException, InterruptedException {
        Target where = target.resolve();
        if (!where.isEmbedded() || DataRoot.exists(where.root())) {
            try (OpenHistory history = OpenHistory.of(where, List.of(Table.USAGE))) {
                history.source()
                        .forEachRow(
                                Table.USAGE, Set.copyOf(history.source().threadIds()), row -> models.add(row.model()));
            }
        }
    }

    private static ObjectNode row(String model, String tier, boolean isLong, Rates rates) {
        ObjectNode row = Json.object().put("model", model).put("tier", tier).put("long_context", isLong);
        Stream.of(rates.input(), rates.cachedInput(), rates.cacheWrite(), rates.cacheWrite1h(), rates.output())
                .forEach(rate -> row.put(
                        COLUMNS.get(row.size()),
                        new BigDecimal(rate.movePointRight(6).toPlainString())));
        return row;
    }
}
