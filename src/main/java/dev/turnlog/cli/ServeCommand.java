package dev.turnlog.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.console.StopSignal;
import dev.turnlog.server.Access;
import dev.turnlog.server.WebServer;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "serve",
        description = "Serve the API, the socket and the viewer, on port 8080 unless told otherwise.",
        footer = "  turnlog serve --bootstrap-servers kafka:9092 --port 8080")
final class ServeCommand extends LongRunningCommand {
    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    PriceOptions pricing = new PriceOptions();

    @Override
    void run() throws IOException, InterruptedException {

        http.port = requireNonNullElse(http.port, 8080);
        http.check(target);
        Prices prices = pricing.read();
        try (Session session = target.resolve().open(DataFolder.Use.FOLLOW, true)) {
            // On a cluster that is just starting, the first processor may not have made the topics yet.
            while (!session.isEmbedded() && session.cluster.storedSettings().isEmpty()) {
                if (StopSignal.requestedWithin(Duration.ofSeconds(1))) {
                    return;
                }
            }
            Access access = requireNonNull(http.audited(http.access(target), session.cluster));
            try (HistoryCache cache = session.cache().start();
                    var server = new WebServer(access, cache, session.metrics().totals(session.cluster), prices)) {
                watch(cache::check);
                announce("Serving " + session.cluster.connection() + "." + http.describe(server));
                awaitStop();
            }
        }
    }
}
