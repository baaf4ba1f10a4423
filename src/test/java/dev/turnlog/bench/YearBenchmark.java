package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** A year on one data folder with default settings. Each month is a process of its own, whose clock is 30 days on. */
final class YearBenchmark extends Measuring {
    private static final int MONTHS = 12;
    private static final int AGENTS = 100;

    /** A month's threads work so long, and are played in a few seconds. */
    private static final int WORKING_SECONDS = 400;

    private static final int SPEED = 50;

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
        Utils.delete(data.toFile());
        Path agents = Files.createDirectories(work.resolve("year"));
        var starts = new ArrayList<String>();
        for (int month = 0; month < MONTHS; month++) {
            var writing = new WritingAgents(
                    1000 * month,
                    AGENTS,
                    agent -> agents,
                    generator,
                    WORKING_SECONDS,
                    Instant.now().plus(Duration.ofDays(30L * month)));
            long start = System.nanoTime();
            try (Launcher.Running run = inMonth(month)
                    .start("run", "--codex-home", agents, "--port", 0)
                    .awaitErr("Viewer at")) {
                while (!apiOf(run)
                        .apply("/api/threads/" + Script.id(1000 * month))
                        .contains("updatedAt")) {
                    Thread.sleep(50);
                }
                starts.add("%.1f".formatted((System.nanoTime() - start) / 1e9));
                writing.play(SPEED);
                awaitIndex(run);
                assertThat(run.stop()).isZero();
            }
        }
        report("seconds until it serves a new thread, by month", "%s", starts);
        Path fresh = work.resolve("fresh");
        turnlog.ok("backfill", "--codex-home", agents, "--data-dir", fresh);
        turnlog.ok("search", "return", "--data-dir", fresh);
        reportSizes("as the year left it", fresh);
        rest(agents);
        reportSizes("at rest", fresh);
        inMonth(MONTHS).ok("verify", "--codex-home", agents);
    }

    private void rest(Path agents) throws Exception {
        try (Launcher.Running run = serving(inMonth(MONTHS), agents)) {
            Thread.sleep(40_000);
            assertThat(run.stop()).isZero();
        }
    }

    private void reportSizes(String when, Path fresh) {
        report(
                "the data folder " + when + "; a fresh one; ratio",
                "%.0f MB; %.0f MB; %.2f",
                bytesIn(data, "") / 1e6,
                bytesIn(fresh, "") / 1e6,
                bytesIn(data, "") / bytesIn(fresh, ""));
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
