package dev.turnlog.read.usage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Usage;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.support.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a usage report as a table, CSV or JSON. */
public final class UsageFormat {
    private static final DateTimeFormatter MINUTE = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT);
    private static final BigDecimal CENT = new BigDecimal("0.01");

    private final UsageReport report;
    private final UsageQuery query;
    private final List<String> keyNames;
    private final boolean hasTitles;

    public UsageFormat(UsageReport report) {
        this.report = report;
        this.query = report.query;
        this.keyNames = query.keys().stream().map(UsageKey::name).toList();
        this.hasTitles = query.keys().contains(UsageKey.THREAD);
    }

    public String table() {
        var heading = new ArrayList<String>();
        query.keys()
                .forEach(key -> heading.add(
                        (key.kind() == UsageKey.Kind.LABEL ? key.label() : key.name()).toUpperCase(Locale.ROOT)
                                + (key.isTime() ? " (" + query.zone() + ")" : "")));
        heading.addAll(List.of(">INPUT", ">OF IT CACHED", ">OUTPUT", ">ESTIMATED COST", hasTitles ? "TITLE" : ""));
        var lines = new ArrayList<List<String>>();
        report.rows().forEach(row -> lines.add(cells(row)));
        var total = new ArrayList<>(Collections.nCopies(keyNames.size(), ""));
        total.set(0, "total");
        lines.add(cells(new UsageReport.Row(total, total, null, report.total())));
        return Terminal.table(heading, lines).stripTrailing();
    }

    private static List<String> cells(UsageReport.Row row) {
        Usage usage = row.spent().usage();
        var cells = new ArrayList<String>();
        row.values().forEach(value -> cells.add(Terminal.line(value, 80)));
        cells.addAll(List.of(
                Terminal.number(usage.inputTokens()),
                Terminal.number(usage.cachedInputTokens()),
                Terminal.number(usage.outputTokens()),
                dollars(row.spent()),
                Terminal.line(row.title(), 40)));
        return cells;
    }

    private static String dollars(Spent spent) {
        if (spent.estimate() == null) {
            return "unpriced";
        }
        boolean tiny = spent.dollars().signum() > 0 && spent.dollars().compareTo(CENT) < 0;
        return (tiny ? "<$0.01" : String.format(Locale.ROOT, "$%,.2f", spent.dollars()))
                + (spent.unpricedTokens() > 0 ? " + unpriced" : "");
    }

    /** The heading, and a line for each group. */
    public List<String> csv() {
        var lines = new ArrayList<String>();
        lines.add(csvLine(
                keyNames,
                "title",
                "inputTokens",
                "cachedInputTokens",
                "outputTokens",
                "estimatedCostUsd",
                "unpricedTokens"));
        for (UsageReport.Row row : report.rows()) {
            Usage usage = row.spent().usage();
            lines.add(csvLine(
                    row.values(),
                    row.title(),
                    usage.inputTokens(),
                    usage.cachedInputTokens(),
                    usage.outputTokens(),
                    row.spent().estimate(),
                    row.spent().unpricedTokens()));
        }
        return lines;
    }

    private String csvLine(List<String> keys, @Nullable String title, @Nullable Object... figures) {
        return Csv.row(keys.toArray()) + "," + Csv.row(figures) + (hasTitles ? "," + Csv.row(title) : "");
    }

    /** An object for each group. */
    public Stream<ObjectNode> json() {
        return report.rows().stream().map(this::json);
    }

    /** The same with what finds a group again in another report, which may spell it otherwise. */
    public Stream<ObjectNode> jsonWithIds() {
        return report.rows().stream().map(row -> json(row).set("ids", byKey(row.ids())));
    }

    private ObjectNode json(UsageReport.Row row) {
        ObjectNode json = figures(Json.object().put("key", String.join(" ", row.values())), row.spent())
                .set("keys", byKey(row.values()));
        return hasTitles ? json.put("title", row.title()) : json;
    }

    private ObjectNode byKey(List<String> values) {
        ObjectNode json = Json.object();
        for (int i = 0; i < keyNames.size(); i++) {
            json.put(keyNames.get(i), values.get(i));
        }
        return json;
    }

    /** All of the report but its groups. */
    public ObjectNode summary() {
        ObjectNode json = Json.object()
                .put("by", String.join(",", keyNames))
                .put("timezone", query.zone().getId())
                .put("from", Objects.toString(query.window().from(), null))
                .put("to", Objects.toString(query.window().to(), null))
                .put("prices", report.prices.source())
                .put("threadsWithoutRows", report.threadsWithoutRows());
        report.unpriced().forEach(json.putArray("unpriced")::add);
        report.byMeanSize.forEach(json.putArray("pricedByMeanSize")::add);
        figures(json.putObject("total"), report.total());
        return json;
    }

    private static ObjectNode figures(ObjectNode json, Spent spent) {
        return json.put("inputTokens", spent.usage().inputTokens())
                .put("cachedInputTokens", spent.usage().cachedInputTokens())
                .put("outputTokens", spent.usage().outputTokens())
                .put("estimatedCostUsd", spent.estimate())
                .put("unpricedTokens", spent.unpricedTokens());
    }

    /** What a user of the command must know to read the figures rightly, a line each. */
    public List<String> notes() {
        var notes = new ArrayList<String>();
        if (query.isBounded()) {
            notes.add("This is spending" + end(" from ", query.window().from())
                    + end(" before ", query.window().to()) + " (" + query.zone() + ").");
        }
        notes.add("The cost is an estimate from " + report.prices.source() + ".");
        if (!report.unpriced().isEmpty()) {
            notes.add("It leaves out " + Terminal.count(report.total().unpricedTokens(), "token")
                    + " with no price, of " + Terminal.line(String.join(", ", report.unpriced()), 200)
                    + ". Give prices with --prices FILE.");
        }
        if (!report.byMeanSize.isEmpty()) {
            notes.add(
                    "The price of " + Terminal.line(String.join(", ", report.byMeanSize), 200)
                            + " changes at a size of request that the usage table does not record. The requests of each quarter of an hour are priced by their mean size.");
        }
        if (report.threadsWithoutRows() > 0) {
            notes.add(
                    "The usage table lacks spending of " + Terminal.count(report.threadsWithoutRows(), "thread")
                            + ", which is counted by whole UTC days at standard rates. The table needs a finished rebuild. On a cluster with ACLs, reading it takes one too.");
        }
        return notes;
    }

    private String end(String words, @Nullable Instant time) {
        return time == null ? "" : words + MINUTE.format(time.atZone(query.zone()));
    }
}
