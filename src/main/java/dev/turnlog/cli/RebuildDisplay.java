package dev.turnlog.cli;

import dev.turnlog.kafka.SetStatus;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.FleetStatus;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Tells the user of a rebuild: a line when it is first seen, a bar while it runs, and a line at its end. */
final class RebuildDisplay implements Consumer<SetStatus> {
    private static final int STEPS = 1000;

    private boolean shown;

    @Override
    public void accept(SetStatus status) {
        boolean running = status.rebuildingPartitions() > 0;
        if (running && !shown) {
            Screen.say("Rebuilding the history from the input topics.");
        }
        if (running) {
            Screen.progress("Rebuilding", Math.round(status.progress() * STEPS), STEPS);
        } else if (shown) {
            Screen.say("The rebuild is done.");
        }
        shown = running;
    }

    /** Waits for all rebuilds, names the threads that need an operator, and returns whether none is stopped. */
    static boolean await(Processing processing, BooleanSupplier stop, Predicate<String> threads)
            throws InterruptedException {
        var display = new RebuildDisplay();
        SetStatus status = processing
                .awaitRebuilds(stop, display)
                .orElseThrow(() -> new Failure("stopped before the rebuild ended; the processors go on with it"));
        display.accept(status);
        List<StatusRecord.ThreadTrouble> troubles = status.troubles().stream()
                .filter(trouble -> threads.test(trouble.threadId()))
                .toList();
        troubles.forEach(trouble -> Screen.notice(FleetStatus.describe(trouble)));
        return troubles.stream().noneMatch(trouble -> trouble.kind().stopsThread());
    }
}
