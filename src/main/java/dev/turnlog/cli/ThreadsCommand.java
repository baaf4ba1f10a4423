package dev.turnlog.cli;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Warning;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.read.format.ThreadTable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "threads",
        description = "List threads, newest first.",
        footer = "  turnlog threads --status running --since 7d")
final class ThreadsCommand implements Callable<Integer> {
    @Mixin
    FilterOptions filter = new FilterOptions();

    @Mixin
    TableOptions output = new TableOptions();

    @Mixin
    TargetOptions target = new TargetOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        output.check(target);
        try (Session session = target.read();
                HistoryReader reader = session.reader()) {
            List<HistoryThread> all = reader.threads();
            List<HistoryThread> shown = all.stream()
                    .filter(filter.filter())
                    .sorted(ThreadFilter.NEWEST_FIRST)
                    .toList();
            if (output.json) {
                var format = new JsonFormat(Screen.OUT);
                shown.forEach(thread -> format.line(unused -> format.thread(thread, thread.messageCount(), false)));
            } else if (output.csv) {
                Screen.print(Csv.row(
                        "threadId",
                        "title",
                        "status",
                        "updatedAt",
                        "parentThreadId",
                        "model",
                        "cwd",
                        "messageCount",
                        "inputTokens",
                        "cachedInputTokens",
                        "outputTokens",
                        "warnings"));
                shown.forEach(thread -> Screen.print(Csv.row(
                        thread.threadId(),
                        thread.title(),
                        JsonFormat.name(thread.status()),
                        thread.updatedAt(),
                        thread.parentThreadId(),
                        thread.config().model(),
                        thread.config().cwd(),
                        thread.messageCount(),
                        thread.usage().inputTokens(),
                        thread.usage().cachedInputTokens(),
                        thread.usage().outputTokens(),
                        thread.warnings().stream().map(Warning::code).distinct().collect(Collectors.joining(" ")))));
            } else if (shown.isEmpty()) {
                Screen.say(all.isEmpty() ? "There are no threads yet." : "No thread matches.");
            } else {
                Screen.print(ThreadTable.of(shown, all));
            }
            Screen.flush();
        }
        return 0;
    }
}
