package dev.turnlog.cli;

import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.Repair;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.broker.PowerCut;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.runtime.processor.StreamsRunner;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Repairs a data folder after a power cut, before the command that found it damaged goes on. */
final class Repairing {
    /** Opens the session of a command that processes. Given files, a repair also ships what the input has lost of them. */
    static Session openToWrite(TargetOptions target, ProcessOptions process, Shipper.@Nullable Options files)
            throws IOException, InterruptedException {
        try {
            return target.resolve().open(DataFolder.Use.WRITE, false);
        } catch (PowerCut.Damaged damaged) {
            Screen.say("The machine went down uncleanly. Rebuilding the history from its input.");
            try (Session session = target.resolve().open(DataFolder.Use.REPAIR, false)) {
                for (String prefix : session.folder().powerCut().damagedSets()) {
                    rebuild(session, prefix);
                }
                if (files != null) {
                    shipWhatWasLost(session, process.open(target, session, false), files);
                }
                session.folder().markRepaired();
            }
            return target.resolve().open(DataFolder.Use.WRITE, false);
        }
    }

    private static void rebuild(Session session, String prefix) throws IOException, InterruptedException {
        try (Cluster set = Cluster.connect(session.cluster.connection().withTopicPrefix(prefix))) {
            var options = new StreamsRunner.Options(session.root.resolve("state"), true, false, 0, null);
            if (!Repair.startAfresh(set, session.folder().powerCut(), options.stateDir())) {
                return;
            }
            try (Processing processing = session.processing(set, options)) {
                BooleanSupplier stop = Waits.stopOf(session, processing);
                processing.start();
                if (!Waits.untilSettled(processing, stop, "Rebuilding")) {
                    throw new Failure("stopped before the repair ended; run it again");
                }
            }
        }
    }

    private static void shipWhatWasLost(Session session, Processing processing, Shipper.Options files)
            throws IOException, InterruptedException {
        try (processing) {
            var once = new Shipper.Options(files.folders(), files.host(), false, files.windowBytes());
            ShipReport report =
                    BackfillCommand.shipAndProcess(session, processing, once, Waits.stopOf(session, processing));
            Screen.say("Repaired, with " + Terminal.bytes(report.bytesSent.sum()) + " from the files.");
        }
    }
}
