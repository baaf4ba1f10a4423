package dev.turnlog.cli;

import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.read.format.Terminal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Tells the user of refused input, without flooding the screen. */
final class Notices implements Shipper.Observer {
    private static final int SHOWN = 20;

    private final Runnable onSending;
    private int count;
    private Instant windowEnd = Instant.MIN;

    Notices(Runnable onSending) {
        this.onSending = onSending;
    }

    @Override
    public void notice(String line) {
        if (Instant.now().isAfter(windowEnd)) {
            windowEnd = Instant.now().plus(Duration.ofMinutes(10));
            count = 0;
        }
        if (++count <= SHOWN) {
            Screen.say("Skipped " + line.replace('\n', ' '));
        } else if (count == SHOWN + 1) {
            Screen.say("More was skipped: see `turnlog dead-letters`.");
        }
    }

    @Override
    public void sending() {
        onSending.run();
    }

    static String summary(ShipReport report) {
        var parts = new ArrayList<>(List.of(
                Terminal.count(report.rollouts, "rollout"), Terminal.count(report.snapshots.sum(), "snapshot")));
        BiConsumer<Long, String> add = (number, what) -> {
            if (number > 0) {
                parts.add(Terminal.number(number) + " " + what);
            }
        };
        add.accept(report.prompts.sum(), "new for prompt recall");
        add.accept(report.otherAgents.sum(), "of other agents");
        add.accept(report.withoutThread.sum(), "with no thread yet");
        add.accept(report.notSnapshots.sum(), "other JSON");
        add.accept(report.refused.sum(), "refused");
        return "Files:    " + String.join(", ", parts) + "; " + Terminal.bytes(report.bytesSent.sum()) + " sent";
    }
}
