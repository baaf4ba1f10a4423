package dev.turnlog.cli;

import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.Warning;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ThreadTable;
import dev.turnlog.read.open.OpenHistory;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "threads",
        description = "List threads, newest first.",
        footer = "  turnlog threads --status running --since 7d")
final class ThreadsCommand extends QueryCommand {

    @Mixin
    TableOptions output = new TableOptions();

    ThreadsCommand() {
        super(THREAD_STATUS);
    }

    @Override
    void run() throws IOException, InterruptedException {
        output.check(target);
        ThreadFilter wanted = target.valid(() -> given.threads("status"));
        try (OpenHistory history = OpenHistory.of(target.resolve(), List.of(Table.THREADS))) {
            List<ListedThread> all = history.source().listed(wanted);
            List<ListedThread> shown = all.stream()
                    .filter(wanted)
                    .sorted(Comparator.comparing(ListedThread::thread, ThreadFilter.NEWEST_FIRST))
                    .toList();
            if (output.json) {
                var format = new JsonFormat(Screen.OUT);
                shown.forEach(listed -> format.line(
                        unused -> format.thread(listed, listed.thread().messageCount(), false)));
            } else if (output.csv) {
                printCsv(shown);
            } else if (shown.isEmpty()) {
                Screen.say(all.isEmpty() ? "There are no threads yet." : "No thread matches.");
            } else {
                Screen.print(ThreadTable.of(shown, all, wanted.kind() != ThreadKind.INTERNAL));
            }
        }
    }

    private static void printCsv(List<ListedThread> shown) {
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
                "warnings",
                "threadKind",
                "repository",
                "branch",
                "agent",
                "owner"));
        for (ListedThread listed : shown) {
            HistoryThread thread = listed.thread();
            Screen.print(Csv.row(
                    thread.threadId(),
                    thread.title(),
                    Json.word(thread.status()),
                    thread.updatedAt(),
                    thread.parentThreadId(),
                    thread.config().model(),
                    thread.config().cwd(),
                    thread.messageCount(),
                    thread.usage().inputTokens(),
                    thread.usage().cachedInputTokens(),
                    thread.usage().outputTokens(),
                    thread.warnings().stream().map(Warning::code).distinct().collect(Collectors.joining(" ")),
                    listed.kind() == null ? null : Json.word(listed.kind()),
                    listed.repository(),
                    listed.branch(),
                    listed.agent(),
                    listed.owner()));
        }
    }
}
