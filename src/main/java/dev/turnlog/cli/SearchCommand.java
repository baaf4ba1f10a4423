package dev.turnlog.cli;

import dev.turnlog.model.Failure;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.read.search.TextSearch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "search",
        description = "Find messages by words in prompts, replies, and tool inputs and outputs.",
        footer = "  turnlog search 'invoice rounding'")
final class SearchCommand implements Callable<Integer> {
    @Parameters(paramLabel = "TEXT", arity = "1..*", description = "Any text. Case and accents are ignored.")
    List<String> words = new ArrayList<>();

    @Option(names = "--limit", paramLabel = "N", description = "Default: 20.")
    int limit = 20;

    @Option(names = "--json", description = "Print JSON Lines.")
    boolean json;

    @Mixin
    TargetOptions target = new TargetOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        target.require(limit > 0 && limit <= 10_000, "--limit must be from 1 to 10000");
        try (Session session = target.read()) {
            List<TextSearch.Hit> hits = search(session, String.join(" ", words));
            var format = new JsonFormat(Screen.OUT);
            for (TextSearch.Hit hit : hits) {
                if (json) {
                    format.line(hit.json());
                } else {
                    TextSearch.Snippet snippet = hit.snippet();
                    Screen.print(hit.threadId() + "  " + Terminal.line(hit.title(), 60) + "\n  " + hit.field() + " in "
                            + Terminal.line(hit.id(), 120));
                    Screen.print("  "
                            + Terminal.line(snippet.before() + "«" + snippet.match() + "»" + snippet.after(), 220));
                }
            }
            Screen.flush();
            if (hits.isEmpty()) {
                Screen.say("Nothing matches.");
            }
        }
        return 0;
    }

    private List<TextSearch.Hit> search(Session session, String query) throws IOException, InterruptedException {
        try (HistoryCache cache = session.cache().start()) {
            for (int waited = 0; !cache.isIndexed(); waited++) {
                cache.check();
                if (waited == 100) {
                    Screen.say("Indexing the history. Later searches index only what is new.");
                }
                if (StopSignal.requestedWithin(Duration.ofMillis(20))) {
                    throw new Failure("stopped");
                }
            }
            return cache.search(query, limit);
        } catch (HistoryCache.InUse served) {
            return HistoryCache.searchBeside(session.cacheFolder(), query, limit);
        }
    }
}
