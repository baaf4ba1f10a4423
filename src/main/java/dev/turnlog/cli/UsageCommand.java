package dev.turnlog.cli;

import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.open.HistorySource;
import dev.turnlog.read.open.OpenHistory;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.usage.UsageFormat;
import dev.turnlog.read.usage.UsageQuery;
import dev.turnlog.read.usage.UsageReport;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.runtime.console.Screen;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "usage",
        description = {
            "Sum the tokens that threads spent, and estimate their cost.",
            "--from and --to choose spending by its own time. --since and --until choose whole threads by their last update, with all that they ever spent."
        },
        footer = "  turnlog usage --from 7d --by day,model --timezone Europe/Berlin")
final class UsageCommand extends QueryCommand {
    @Option(
            names = "--by",
            paramLabel = "KEYS",
            description =
                    "One or more, between commas, of day, the default, week, month, model, folder, repository, host, agent, thread, owner and label:NAME.")
    List<String> by = List.of();

    @Mixin
    PriceOptions prices = new PriceOptions();

    @Mixin
    TableOptions output = new TableOptions();

    UsageCommand() {
        super("""
                from TIME: Spending at or after this: 2026-01-02, 2026-01-02T03:00, or an age such as 7d. A time goes back to its quarter of an hour.
                to TIME: Spending before this. A date means its start.
                timezone ZONE: The zone of days, --from and --to, such as Europe/Berlin. Default: UTC.
                """ + THREAD_STATUS);
    }

    @Override
    void run() throws IOException, InterruptedException {
        output.check(target);
        ThreadFilter filter = target.valid(() -> given.threads("status"));
        UsageQuery query =
                target.valid(() -> UsageQuery.parse(by, given.text("from"), given.text("to"), given.text("timezone")));
        var report = new UsageReport(query, prices.read());
        try (OpenHistory history = OpenHistory.of(target.resolve(), List.of(Table.THREADS, Table.USAGE))) {
            query.neededTables().stream()
                    .filter(table -> !history.source().canRead(table))
                    .findFirst()
                    .ifPresent(table -> {
                        throw new Failure(RowCodec.whyUnreadable(table));
                    });
            fill(report, history.source(), filter);
        }
        var format = new UsageFormat(report);
        if (output.json) {
            format.json().forEach(new JsonFormat(Screen.OUT)::line);
        } else if (output.csv) {
            format.csv().forEach(Screen::print);
        } else {
            Screen.print(format.table());
        }
        Screen.flush();
        format.notes().forEach(Screen::say);
        if (filter.since() != null || filter.until() != null) {
            Screen.say(
                    "--since and --until choose whole threads by their last update. To choose spending by its own time, use --from and --to.");
        }
    }

    /** The threads are read first, so that the rows of one that is running are not behind it. */
    private static void fill(UsageReport report, HistorySource source, ThreadFilter filter) throws IOException {
        Map<String, ListedThread> chosen = source.listed(filter).stream()
                .filter(filter)
                .collect(Collectors.toMap(listed -> listed.thread().threadId(), listed -> listed));
        if (source.canRead(Table.USAGE)) {
            source.forEachRow(Table.USAGE, chosen.keySet(), row -> {
                ListedThread thread = chosen.get(row.threadId());
                if (thread != null) {
                    report.add(thread, row);
                }
            });
        }
        chosen.values().forEach(report::finish);
    }
}
