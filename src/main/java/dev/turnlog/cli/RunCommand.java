package dev.turnlog.cli;

import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.embedded.DataFolder;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.server.Access;
import dev.turnlog.server.WebServer;
import dev.turnlog.streams.topology.Processing;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "run",
        description = "Follow the files and keep the history current, until stopped.",
        footer = "  turnlog run --codex-home ~/.codex --port 8080")
final class RunCommand implements Callable<Integer> {
    @Mixin
    SourceOptions sources = new SourceOptions();

    @Mixin
    TargetOptions target = new TargetOptions();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Mixin
    HttpOptions http = new HttpOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        StopSignal.expect();
        process.check(target);
        Access access = http.access(target, null);
        Shipper.Options options = sources.options(true, Shipper.LIVE_WINDOW_BYTES);
        try (Session session = target.open(DataFolder.Use.WRITE, false);
                Processing processing = process.open(target, session, true);
                var shipper = new Shipper(session.cluster, options, new Notices(() -> {}));
                HistoryCache cache = access == null ? null : session.cache().start();
                WebServer server = HttpOptions.serve(
                        access,
                        cache,
                        () -> new Metrics()
                                .processor(processing)
                                .shipper(shipper.report())
                                .totals(session.cluster))) {
            BooleanSupplier stop = () -> {
                session.checkSpace();
                processing.check();
                if (cache != null) {
                    cache.check();
                }
                return StopSignal.requested();
            };
            processing.start();
            if (session.isEmbedded()) {
                processing.drain(stop, Screen.countdown("Catching up"));
            }
            SourceOptions.warn(options);
            Screen.say("Following. Topics " + session.cluster.connection() + "." + HttpOptions.where(server, "Viewer")
                    + " Stop with Ctrl-C.");
            shipper.run(() -> {
                ShipReport report = shipper.report();
                if (report.bytesFound.sum() - report.bytesDone.sum() > Shipper.LIVE_WINDOW_BYTES) {
                    Screen.progress("Reading", report.bytesDone.sum(), report.bytesFound.sum());
                } else {
                    Screen.endProgress();
                }
                return stop.getAsBoolean();
            });
            Screen.say(Notices.summary(shipper.report()));
        }
        return 0;
    }
}
