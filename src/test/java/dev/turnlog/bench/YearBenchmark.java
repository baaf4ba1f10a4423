package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.common.utils.Utils;

/** A year on one data folder with default settings. Each month is a process of its own, whose clock is 30 days on. */
final class YearBenchmark extends Measuring {
    private static final int MONTHS = 12;

    /** The months before this one are the last release's. */
    private static final int UPGRADE = 4;

    /** A month's threads work so long. */
    private static final int WORKING_SECONDS = 200;

    /** A data folder with the files that it follows. */
    private record Machine(Path data, Path agents, Path saves) {
        Machine(Path root) throws IOException {
            this(root.resolve("data"), root.resolve("agents"), Files.createDirectories(root.resolve("saves")));
        }
    }

    YearBenchmark(Path work, Path home) throws IOException {
        super(work, home);
    }

    private static Launcher inMonth(int month, Build build, Machine machine) {
        return build.turnlog()
                .with("TURNLOG_DATA_DIR", machine.data)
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
        Path root = Files.createTempDirectory(work, "year");
        var old = new Machine(root.resolve("old"));
        var young = new Machine(root.resolve("young"));
        Build last = builds().get(0);
        for (int month = 0; month < MONTHS; month++) {
            playMonth(month, month < UPGRADE ? last : now(), old, threadsAMonth, speed);
        }
        // A start takes longer with more partitions, and the last release has made four.
        Files.createDirectories(young.agents.resolve("sessions"));
        turnlog.ok("backfill", "--codex-home", young.agents, "--data-dir", young.data, "--partitions", 4);
        playMonth(MONTHS - 1, now(), young, threadsAMonth, speed);

        Path fresh = root.resolve("fresh");
        turnlog.ok("backfill", "--codex-home", old.agents, "--snapshots", old.saves, "--data-dir", fresh);
        turnlog.ok("search", "return", "--data-dir", fresh);
        double left = bytesIn(old.data, "") / bytesIn(fresh, "");
        rest(old);
        report(
                name + ", the folder against a fresh one",
                "%.2f as it was left; %.2f at rest; %.0f MB of transcripts",
                left,
                bytesIn(old.data, "") / bytesIn(fresh, ""),
                bytesIn(old.agents, "") / 1e6);
        reportParts(old.data, fresh);
        inMonth(MONTHS, now(), old).ok("verify", "--codex-home", old.agents, "--snapshots", old.saves);

        var ofYoung = new ArrayList<Double>();
        var ofOld = new ArrayList<Double>();
        for (int round = 0; round < 7; round++) {
            ofYoung.add(start(young, round));
            ofOld.add(start(old, round));
        }
        report(
                name + ", a start after a month; after a year",
                "%.1f s; %.1f s",
                percentile(ofYoung, 0.5),
                percentile(ofOld, 0.5));
        Utils.delete(root.toFile());
    }

    private void playMonth(int month, Build build, Machine machine, int threads, int speed) throws Exception {
        Instant today = Instant.now().plus(Duration.ofDays(30L * month));
        var writing =
                new WritingAgents(1000 * month, threads, agent -> machine.agents, generator, WORKING_SECONDS, today);
        Launcher launcher = inMonth(month, build, machine);
        if (month == UPGRADE) {
            // It waits for the rebuild, which may take longer than a month does here.
            launcher.ok("backfill", "--codex-home", machine.agents, "--snapshots", machine.saves);
        }
        try (Launcher.Running run = serving(launcher, machine.agents, "--snapshots", machine.saves)) {
            writing.play(speed);
            converse(Script.legacy(1000 * month + 999), today, machine);
            awaitIndex(run);
            assertThat(run.stop()).isZero();
        }
    }

    /** A thread of cc-web's, which leaves blobs that nothing names: each save has only its last turn, and one turn is rolled back. */
    private void converse(Script rollout, Instant today, Machine machine) throws InterruptedException {
        rollout.now = today;
        rollout.turn(generator.text(80, 1), generator.text(20_000, 0)).write(machine.agents);
        rollout.rollBack(1);
        for (int turn = 0; turn < 5; turn++) {
            String prompt = generator.text(80, 1);
            String answer = generator.text(12_000, 0.3);
            rollout.turn(prompt, answer).append(machine.agents);
            new Saved(rollout.id)
                    .with("{'id':'%s','updated':'%s'}".formatted(rollout.id, rollout.now))
                    .base(2 * turn)
                    .add("user", prompt, "{}")
                    .add("assistant", "As saved: " + answer, "{}")
                    .write(machine.saves);
            Thread.sleep(200);
        }
    }

    private void rest(Machine machine) throws Exception {
        try (Launcher.Running run =
                serving(inMonth(MONTHS, now(), machine), machine.agents, "--snapshots", machine.saves)) {
            Thread.sleep(50_000);
            assertThat(run.stop()).isZero();
        }
    }

    /** Until the API has a thread that was begun while nothing ran. */
    private double start(Machine machine, int round) throws Exception {
        Script late = Script.legacy(1000 * MONTHS + round).turns("late");
        late.write(machine.agents);
        long start = System.nanoTime();
        try (Launcher.Running run = inMonth(MONTHS, now(), machine)
                .start("run", "--codex-home", machine.agents, "--snapshots", machine.saves, "--port", 0)
                .awaitErr("Viewer at")) {
            Function<String, String> api = apiOf(run);
            while (!api.apply("/api/threads/" + late.id).contains("updatedAt")) {
                Thread.sleep(50);
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            assertThat(run.stop()).isZero();
            return seconds;
        }
    }

    private static void reportParts(Path old, Path fresh) {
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
            report("  " + part, "%.1f MB; %.1f MB", bytesIn(old, part) / 1e6, bytesIn(fresh, part) / 1e6);
        }
    }
}
