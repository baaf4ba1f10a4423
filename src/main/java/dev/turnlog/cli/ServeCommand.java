package dev.turnlog.cli;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.embedded.DataFolder;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.server.Access;
import dev.turnlog.server.WebServer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "serve",
        description = "Serve the API, the socket and the viewer, on port 8080 unless told otherwise.",
        footer = "  turnlog serve --bootstrap-servers kafka:9092 --port 8080")
final class ServeCommand implements Callable<Integer> {
    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    TargetOptions target = new TargetOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        StopSignal.expect();
        Access access = requireNonNull(http.access(target, 8080));
        try (Session session = target.open(DataFolder.Use.FOLLOW, true)) {
            // On a cluster that is just starting, the first processor may not have made the topics yet.
            while (!session.isEmbedded() && session.cluster.storedSettings().isEmpty()) {
                if (StopSignal.requestedWithin(Duration.ofSeconds(1))) {
                    return 0;
                }
            }
            try (HistoryCache cache = session.cache().start();
                    var server = new WebServer(access, cache, new Metrics().totals(session.cluster))) {
                Screen.say("Serving " + session.cluster.connection() + "." + HttpOptions.where(server, "Viewer")
                        + " Stop with Ctrl-C.");
                while (!StopSignal.requestedWithin(Duration.ofMillis(500))) {
                    cache.check();
                }
            }
        }
        return 0;
    }
}
