package dev.turnlog.cli;

import dev.turnlog.gateway.Gateway;
import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.server.Access;
import dev.turnlog.server.WebServer;
import dev.turnlog.support.Deadline;
import java.io.IOException;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = "Follow the files and keep the history current, until stopped.",
        footer = "  turnlog run --codex-home ~/.codex --port 8080")
final class RunCommand extends LongRunningCommand {
    private static final Duration LAST_WORK = Duration.ofSeconds(5);

    @Option(
            names = "--gateway",
            description = "Also take input on --port, from hosts with a token in --token-file to ship with.")
    boolean withGateway;

    @Mixin
    SourceOptions sources = new SourceOptions();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    PriceOptions pricing = new PriceOptions();

    @Override
    void run() throws IOException, InterruptedException {
        process.check(target);
        if (withGateway) {
            http.checkForGateway(target);
        } else {
            http.check(target);
        }
        sources.isOptional = withGateway;
        Prices prices = pricing.read();
        Shipper.Options options = sources.options(target.site(), true, Shipper.LIVE_WINDOW_BYTES, false);
        Access access = http.access(target);
        var notices = new Notices(() -> {});
        try (Session session = Repairing.openToWrite(target, process, options);
                Processing processing = process.open(target, session, true);
                var shipper = new Shipper(new KafkaUplink(session.cluster, options.following()), options, notices);
                HistoryCache cache = access == null ? null : session.cache().start();
                var status = new StatusWatch(session.cluster);
                Gateway gateway = withGateway ? new Gateway(session.cluster) : null;
                WebServer server = HttpOptions.serve(
                        http.audited(access, session.cluster),
                        cache,
                        gateway,
                        prices,
                        () -> session.metrics()
                                .processor(processing)
                                .shipper(shipper)
                                .totals(session.cluster))) {
            watch(session::checkSpace);
            watch(processing::check);
            if (cache != null) {
                watch(cache::check);
            }
            if (gateway != null) {
                watch(gateway::check);
                gateway.awaitReady();
            }
            processing.start();
            if (session.isEmbedded()) {
                processing.drain(this::mustStop, Screen.countdown("Catching up"));
                processing.awaitRequests(this::mustStop);
            }
            SourceOptions.warn(options);
            announce("Following. Topics " + session.cluster.connection() + "." + http.describe(server));
            shipper.run(() -> {
                ShipReport report = shipper.report();
                if (report.bytesFound.sum() - report.bytesDone.sum() > Shipper.LIVE_WINDOW_BYTES) {
                    Screen.progress("Reading", report.bytesDone.sum(), report.bytesFound.sum());
                } else {
                    Screen.endProgress();
                }
                if (process.hasNewMasking && report.hasCaughtUp) {
                    process.hasNewMasking = false;
                    Notices.sayMasks(report);
                }
                notices.tellOfKeptBack(report);
                return mustStop();
            });
            if (session.isEmbedded()) {
                // No other processor will take the last lines.
                processing.drain(Deadline.after(LAST_WORK)::hasPassed, lag -> {});
            }
            Notices.sumUp(shipper.report());
        }
    }
}
