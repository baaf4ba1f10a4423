package dev.turnlog.cli;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.model.Usage;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ListedThread;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.format.UsageReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "usage",
        description = "Sum the tokens that threads spent.",
        footer = "  turnlog usage --by model --csv")
final class UsageCommand implements Callable<Integer> {
    @Option(names = "--by", paramLabel = "KEY", description = "day, the default, model, folder or host.")
    UsageReport.By by = UsageReport.By.DAY;

    @Mixin
    ThreadOptions filter = new ThreadOptions();

    @Mixin
    TableOptions output = new TableOptions();

    @Mixin
    TargetOptions target = new TargetOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        output.check(target);
        var report = new UsageReport(by);
        try (Session session = target.read();
                HistoryReader reader = session.reader()) {
            ThreadLookup.listed(reader, filter.filter()).stream()
                    .filter(filter.filter())
                    .map(ListedThread::thread)
                    .forEach(report::add);
        }
        if (output.json) {
            report.json().forEach(new JsonFormat(Screen.OUT)::line);
        } else if (output.csv) {
            Screen.print(Csv.row(JsonFormat.name(by), "inputTokens", "cachedInputTokens", "outputTokens"));
            report.rows()
                    .forEach((key, usage) -> Screen.print(
                            Csv.row(key, usage.inputTokens(), usage.cachedInputTokens(), usage.outputTokens())));
        } else {
            var rows = new ArrayList<List<String>>();
            report.rows().forEach((key, usage) -> rows.add(row(key, usage)));
            rows.add(row("total", report.rows().values().stream().reduce(Usage.NONE, Usage::plus)));
            Screen.print(Terminal.table(List.of(by.name(), ">INPUT", ">OF IT CACHED", ">OUTPUT"), rows)
                    .stripTrailing());
        }
        Screen.flush();
        return 0;
    }

    private static List<String> row(String key, Usage usage) {
        return List.of(
                Terminal.line(key, 80),
                Terminal.number(usage.inputTokens()),
                Terminal.number(usage.cachedInputTokens()),
                Terminal.number(usage.outputTokens()));
    }
}
