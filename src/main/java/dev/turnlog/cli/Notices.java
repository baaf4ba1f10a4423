package dev.turnlog.cli;

import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Tells the user of refused input, without flooding the screen. */
final class Notices implements Shipper.Observer {
    private static final int SHOWN = 20;

    private final Runnable onSending;
    private int count;
    private int keptBackTold;
    private Deadline windowEnd = Deadline.PASSED;

    Notices(Runnable onSending) {
        this.onSending = onSending;
    }

    @Override
    public void notice(String line) {
        if (windowEnd.hasPassed()) {
            windowEnd = Deadline.after(Duration.ofMinutes(10));
            count = 0;
        }
        if (++count <= SHOWN) {
            Screen.say("Skipped " + line.replace('\n', ' '));
        } else if (count == SHOWN + 1) {
            Screen.say("More was skipped: see `turnlog dead-letters`.");
        }
    }

    @Override
    public void warn(String line) {
        Screen.notice(line);
    }

    @Override
    public void sending() {
        onSending.run();
    }

    /** Says what a shipper has done. Returns whether it could read all that it was given. */
    static boolean sumUp(ShipReport report) {
        Screen.say(summary(report));
        sayMasks(report);
        if (report.keptBack > 0) {
            Screen.say(keptBack(report));
        }
        if (!report.ofOthers.isEmpty()) {
            Screen.notice(
                    "the gateway refused " + Terminal.count(report.ofOthers.size(), "thread") + " of other senders");
        }
        if (report.unreadable > 0) {
            Screen.notice(
                    Terminal.count(report.unreadable, "input") + " could not be read; `turnlog status` names them");
        }
        return report.unreadable == 0 && report.ofOthers.isEmpty();
    }

    private static String keptBack(ShipReport report) {
        return "Kept back: " + Terminal.count(report.keptBack, "thread") + " in private places";
    }

    /** For a shipper that follows, which would otherwise say it only when it is stopped. */
    void tellOfKeptBack(ShipReport report) {
        if (report.hasCaughtUp && report.keptBack != keptBackTold) {
            keptBackTold = report.keptBack;
            Screen.say(keptBack(report));
        }
    }

    static void sayMasks(ShipReport report) {
        if (!report.masks.isEmpty()) {
            Screen.say("Masked:   " + Terminal.counts(report.masks) + ". --no-redact turns masking off");
        }
    }

    private static String summary(ShipReport report) {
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
