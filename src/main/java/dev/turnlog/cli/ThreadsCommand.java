package dev.turnlog.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import dev.turnlog.client.HistoryReader;
import dev.turnlog.model.HistoryThread;
import java.io.IOException;
import dev.turnlog.format.JsonFormat;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import dev.turnlog.format.ThreadFilter;
import dev.turnlog.format.ThreadTable;

@Command(name = "threads", description = "List threads, newest first.", footer = "  turnlog threads --status running --since 7d")
final class ThreadsCommand implements Callable<Integer> {
    @Mixin
    FilterOptions filter = new FilterOptions();

    @Option(names = "--json", description = "Print JSON Lines, in the shape of export's thread lines.")
    boolean json;

    @Mixin
    Target target = new Target();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Session session = target.read(); HistoryReader reader = session.reader()) {
            List<HistoryThread> all = reader.threads();
            List<HistoryThread> shown = all.stream().filter(filter.filter()).sorted(ThreadFilter.NEWEST_FIRST).toList();
            if (json) {
                var format = new JsonFormat(Screen.OUT);
                shown.forEach(thread -> format.line(unused -> format.thread(thread, thread.messageCount(), false)));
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
