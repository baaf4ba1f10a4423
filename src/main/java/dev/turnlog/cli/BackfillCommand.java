package dev.turnlog.cli;

import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.Totals;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import dev.turnlog.runtime.processor.Processing;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "backfill",
        description = "Read what is new in the files, and exit once it is in the history.",
        footer = "  turnlog backfill --codex-home ~/.codex --snapshots cc-web/sessions")
final class BackfillCommand extends TopicsCommand {
    /**
     * How far the shipper may run ahead of the processor. No live line waits behind it here, so the limit only makes sure
     * that the input is still in the page cache when it is read.
     */
    private static final long OWN_WINDOW_BYTES = 256 << 20;

    @Option(names = "--final", description = ShipOptions.FINAL)
    boolean isFinal;

    @Mixin
    SourceOptions sources = new SourceOptions();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Override
    void run() throws IOException, InterruptedException {
        process.check(target);
        Shipper.Options options = sources.options(
                target.site(),
                false,
                target.bootstrapServers == null ? OWN_WINDOW_BYTES : Shipper.LIVE_WINDOW_BYTES,
                isFinal);
        try (Session session = Repairing.openToWrite(target, process, options)) {
            hasFailed = !backfill(session, process.open(target, session, false), options) || sources.lacksArchive;
        }
    }

    /** Ships and processes all that is new, and closes {@code processing}. Returns whether all was read and no thread is stopped. */
    static boolean backfill(Session session, Processing processing, Shipper.Options options)
            throws IOException, InterruptedException {
        BooleanSupplier stop = Waits.stopOf(session, processing);
        try (processing) {
            ShipReport report = shipAndProcess(session, processing, options, stop);
            // Under processors of another release, this is only a shipper.
            boolean sound = (!session.isEmbedded() && processing.findsOtherRules())
                    || RebuildDisplay.await(processing, stop, thread -> true);
            SourceOptions.warn(options);
            boolean readAll = Notices.sumUp(report);
            Totals.read(session.cluster).describe().forEach(Screen::say);
            return sound && readAll;
        }
    }

    static ShipReport shipAndProcess(
            Session session, Processing processing, Shipper.Options options, BooleanSupplier stop)
            throws IOException, InterruptedException {
        try (var shipper = new Shipper(
                new KafkaUplink(session.cluster, options.following()),
                options,
                new Notices(processing::startIfNobodyElseRuns))) {
            // What an earlier run left unprocessed goes first, so that the receipts are complete.
            boolean done = processing.drain(stop, Screen.countdown("Catching up"));
            ShipReport report = shipper.report();
            for (boolean again = done; again; again = done && shipper.mustResend()) {
                shipper.run(() -> {
                    Screen.progress("Reading", report.bytesDone.sum(), report.bytesFound.sum());
                    return stop.getAsBoolean();
                });
                done = !StopSignal.requested() && processing.drain(stop, Screen.countdown("Assembling"));
            }
            if (!done) {
                throw new Failure("stopped before the end; run it again to go on");
            }
            return report;
        }
    }
}
