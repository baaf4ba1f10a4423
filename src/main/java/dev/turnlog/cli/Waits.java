package dev.turnlog.cli;

import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import dev.turnlog.runtime.processor.Processing;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** How the commands that end by themselves wait for the processors. */
final class Waits {
    /** How long a processor that is just starting on the same data folder may take to join its group. */
    private static final Duration JOINING = Duration.ofSeconds(15);

    private Waits() {}

    /** Says whether a stop has been asked for. It throws once the disk is full. */
    static BooleanSupplier stopOf(Session session) {
        return () -> {
            session.checkSpace();
            return StopSignal.requested();
        };
    }

    /** The same, but it also throws once this process's processor has failed. */
    static BooleanSupplier stopOf(Session session, Processing processing) {
        return () -> {
            session.checkSpace();
            processing.check();
            return StopSignal.requested();
        };
    }

    /** Leaves the work to the processor of another command that writes to the same data folder, if there is one. */
    static void forOtherWriter(Session session, Processing processing) throws IOException {
        if (session.isEmbedded() && !session.becomeOnlyWriter()) {
            processing.waitForOthers(JOINING);
        }
    }

    /** Waits for all input and all rebuilds, under a bar with this label. Returns false if it was told to stop first. */
    static boolean untilSettled(Processing processing, BooleanSupplier stop, String label) throws InterruptedException {
        return processing.drain(stop, Screen.countdown(label))
                && processing.awaitRebuilds(stop, status -> {}).isPresent();
    }
}
