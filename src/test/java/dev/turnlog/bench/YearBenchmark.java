package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.utils.Utils;

/** A year on one data folder with default settings. Each month is a process of its own, whose clock is 30 days on. */
final class YearBenchmark extends Measuring {
    private static final int MONTHS = 12;

    /** A month's threads work so long. */
    private static final int WORKING_SECONDS = 200;

    YearBenchmark(Path work, Path home) throws IOException {
        super(work, home);
    }

    private Launcher inMonth(int month) {
        return now().turnlog()
                .with("LD_PRELOAD", "/usr/$LIB/faketime/libfaketime.so.1")
                .with("FAKETIME", "+" + 30 * month + "d")
                .with("FAKETIME_DONT_FAKE_MONOTONIC", 1)
                .with("FAKETIME_FORCE_MONOTONIC_FIX", 0)
                .with("NO_FAKE_STAT", 1);
    }

    void run() throws Exception {
        // That leaves most writes in a transaction of their own, which takes the most room.
        play("a laptop's year", 10, 25);
        play("a busy year", 200, 70);
    }

    private void play(String name, int threadsAMonth, int speed) throws Exception {
        Utils.delete(data.toFile());
        Path agents = Files.createTempDirectory(work, "year");
        for (int month = 0; month < MONTHS; month++) {
            var writing = new WritingAgents(
                    1000 * month,
                    threadsAMonth,
                    agent -> agents,
                    generator,
                    WORKING_SECONDS,
                    Instant.now().plus(Duration.ofDays(30L * month)));
            try (Launcher.Running run = serving(inMonth(month), agents)) {
                writing.play(speed);
                awaitIndex(run);
                assertThat(run.stop()).isZero();
            }
            if (month == 0 || month == MONTHS - 1) {
                report(
                        name + ", a start in month " + (month + 1),
                        "%.1f s, %.1f s",
                        start(month, 998, agents),
                        start(month, 999, agents));
            }
        }
        Path fresh = Files.createTempDirectory(work, "fresh");
        turnlog.ok("backfill", "--codex-home", agents, "--data-dir", fresh);
        turnlog.ok("search", "return", "--data-dir", fresh);
        double left = bytesIn(data, "") / bytesIn(fresh, "");
        rest(agents);
        report(
                name + ", the folder against a fresh one",
                "%.2f as it was left; %.2f at rest; %.2f without the cache; %.0f MB of transcripts",
                left,
                bytesIn(data, "") / bytesIn(fresh, ""),
                (bytesIn(data, "") - bytesIn(data, "cache")) / (bytesIn(fresh, "") - bytesIn(fresh, "cache")),
                bytesIn(agents, "") / 1e6);
        reportParts(fresh);
        inMonth(MONTHS).ok("verify", "--codex-home", agents);
    }

    private void rest(Path agents) throws Exception {
        try (Launcher.Running run = serving(inMonth(MONTHS), agents)) {
            Thread.sleep(50_000);
            assertThat(run.stop()).isZero();
        }
    }

    /** Until the API has a thread that was begun while nothing ran. */
    private double start(int month, int number, Path agents) throws Exception {
        Script late = Script.legacy(1000 * month + number).turns("late");
        late.write(agents);
        long start = System.nanoTime();
        try (Launcher.Running run =
                inMonth(month).start("run", "--codex-home", agents, "--port", 0).awaitErr("Viewer at")) {
            Function<String, String> api = apiOf(run);
            while (!api.apply("/api/threads/" + late.id).contains("updatedAt")) {
                Thread.sleep(50);
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            assertThat(run.stop()).isZero();
            return seconds;
        }
    }

    private void reportParts(Path fresh) {
        for (String part : List.of(
                "kafka/turnlog.rollout-events",
                "kafka/turnlog.content",
                "kafka/turnlog.history",
                "kafka/turnlog.calls",
                "kafka/turnlog.processor",
                "kafka/__",
                "kafka",
                "state",
                "cache")) {
            report("  " + part, "%.1f MB; %.1f MB", bytesIn(data, part) / 1e6, bytesIn(fresh, part) / 1e6);
        }
    }
}
