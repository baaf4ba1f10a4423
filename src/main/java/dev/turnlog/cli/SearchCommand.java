package dev.turnlog.cli;

import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.open.CurrentCache;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.search.Hit;
import dev.turnlog.read.search.HitPage;
import dev.turnlog.read.search.SavedCache;
import dev.turnlog.read.search.SearchQuery;
import dev.turnlog.runtime.console.Screen;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "search",
        description = "Find messages by their words, and threads by their title or the start of their id.",
        footer = "  turnlog search '\"off by one\" invoice' --repository acme/shop --from 30d")
final class SearchCommand extends QueryCommand {
    @Parameters(
            paramLabel = "TEXT",
            arity = "1..*",
            description =
                    "Any text. Case and accents are ignored. Words between double quotes must come in that order.")
    List<String> words = new ArrayList<>();

    @Option(names = "--limit", paramLabel = "N", description = "Default: 20.")
    int limit = 20;

    @Option(names = "--json", description = "Print JSON Lines.")
    boolean json;

    SearchCommand() {
        super("""
                thread ID: Only this thread.
                role ROLE: Messages of user, assistant or system.
                tool NAME: Only in calls with this name, namespace or kind, such as patch.
                from TIME: Messages at or after this: 2026-01-02, 2026-01-02T03:04:05Z, or an age such as 7d.
                to TIME: Messages before this.
                sort ORDER: best, newest or oldest. Default: best.
                after CURSOR: The next page, as the last one named it.
                """ + THREAD_STATUS);
    }

    @Override
    void run() throws IOException, InterruptedException {
        target.require(limit > 0 && limit <= 10_000, "--limit must be from 1 to 10000");
        SearchQuery query = target.valid(() -> SearchQuery.of(String.join(" ", words), given, limit));
        try (SavedCache cache = CurrentCache.open(target.resolve())) {
            String start = query.thread();
            if (start != null) {
                ThreadLookup.require(cache.indexes().threads().ids(ThreadFilter.ALL).stream(), start);
            }
            print(cache.search(query));
        }
    }

    private void print(HitPage page) {
        var format = new JsonFormat(Screen.OUT);
        for (Hit hit : page.hits()) {
            if (json) {
                format.line(hit.json().put("total", page.total()).put("next", page.next()));
            } else {
                Screen.print(hit.threadId() + "  " + Terminal.line(hit.title(), 60));
                Screen.print("  " + hit.field() + (hit.tool() == null ? "" : " of " + Terminal.line(hit.tool(), 40))
                        + (hit.part() == null ? "" : " in " + Terminal.line(hit.id(), 120)));
                Screen.print("  " + hit.snippet().line(220));
            }
        }
        Screen.flush();
        if (page.next() != null) {
            Screen.say(Terminal.count(page.total(), "hit") + " in all. For the next page add --after " + page.next());
        } else if (page.total() == 0) {
            Screen.say("Nothing matches.");
        } else if (!json) {
            Screen.say(Terminal.count(page.total(), "hit") + " in all.");
        }
    }
}
