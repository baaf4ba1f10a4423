package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.client.CodexReading;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Work on a whole home at once. */
final class BackfillBenchmarks extends Measuring {
    BackfillBenchmarks(Path work, Path home) throws IOException {
        super(work, home);
    }

    void backfill() throws Exception {
        for (Build build : builds()) {
            double[] result = freshBackfill(build.turnlog(), home);
            report("backfill, " + build.name(), "%.1f s; %.0f MB; disk %.3f", result[0], result[1], share(data, ""));
        }
    }

    void backfillInDetail(String codex) throws Exception {
        double[] own = freshBackfill(home);
        if (codex != null) {
            report(
                    "backfill; Codex's own reading",
                    "%.1f s; %.1f s",
                    own[0],
                    CodexReading.seconds(codex, home, Files.createTempDirectory(work, "codex")));
        }
        for (String part : List.of(
                "kafka/turnlog.rollout-events",
                "kafka/turnlog.content",
                "kafka/turnlog.history",
                "kafka/turnlog.processor",
                "kafka/turnlog.files",
                "state")) {
            report("  " + part, "%.3f", share(data, part));
        }
        report("backfill again", "%.1f s", seconds(() -> turnlog.ok("backfill", "--codex-home", home)));
        double rebuild = seconds(() -> turnlog.ok("replay"));
        Generator.check(home, turnlog.ok("export").outFile());
        report(
                "rebuild in place; against the backfill; data folder",
                "%.1f s; %.2f; %.2f",
                rebuild,
                rebuild / own[0],
                share(data, ""));
        // Java takes the first class name that it is given, so this runs with all of the launcher's settings.
        var copier = new Launcher(work)
                .with(
                        "TURNLOG_JAVA_OPTS",
                        "-Djava.util.logging.config.class=java.lang.Object -cp "
                                + Path.of("target/lib").toAbsolutePath() + "/*:target/test-classes "
                                + BareCopy.class.getName() + " " + work.resolve("copy") + " " + home);
        double copy = seconds(copier::ok);
        report("bare exactly-once copy; backfill against it", "%.1f s; %.2f", copy, own[0] / copy);
        report("backfill with one stream thread", "%.1f s", freshBackfill(home, "-X", "num.stream.threads=1")[0]);
    }

    /** Both homes have the same size. */
    void claude() throws Exception {
        Path claudeHome = work.resolve("claude-home");
        new Generator()
                .claudeHome(
                        claudeHome,
                        Script.json(Files.readString(home.resolve("totals.json")))
                                .path("bytes")
                                .asLong());
        for (int round = 0; round < 2; round++) {
            double codex = cpuOfBackfill("--codex-home", home);
            double claude = cpuOfBackfill("--claude-home", claudeHome);
            report(
                    "CPU time of a backfill of Codex; of Claude Code; ratio",
                    "%.1f s; %.1f s; %.2f",
                    codex,
                    claude,
                    claude / codex);
        }
        turnlog.ok("verify", "--claude-home", claudeHome);
    }

    private double cpuOfBackfill(String option, Path input) throws Exception {
        Utils.delete(data.toFile());
        Launcher.Running run = turnlog.start("backfill", option, input);
        double seconds = 0;
        while (!run.process().waitFor(100, TimeUnit.MILLISECONDS)) {
            seconds = Math.max(
                    seconds,
                    run.process()
                                    .info()
                                    .totalCpuDuration()
                                    .orElse(Duration.ZERO)
                                    .toMillis()
                            / 1e3);
        }
        assertThat(run.status()).as(run.err()).isZero();
        return seconds;
    }

    void backup() throws Exception {
        Path file = work.resolve("backup");
        double backfill = freshBackfill(home)[0];
        double backup = seconds(() -> turnlog.ok("backup", file));
        Utils.delete(data.toFile());
        double load = seconds(() -> turnlog.ok("load", file));
        Generator.check(home, turnlog.ok("export").outFile());
        report("backup; its size against the input", "%.1f s; %.2f", backup, (double) Files.size(file) / bytes);
        report("load; the backfill; ratio", "%.1f s; %.1f s; %.2f", load, backfill, load / backfill);
    }

    /** The last release does not mask unless it is told to. */
    void redact() throws Exception {
        Build last = builds().get(0);
        for (int round = 0; round < 2; round++) {
            double plain = freshBackfill(home, "--no-redact")[0];
            double before = freshBackfill(last.turnlog(), home, "--redact")[0];
            double masked = freshBackfill(home)[0];
            report(
                    "backfill with masks; against none; against " + last.name(),
                    "%.1f s; %.2f; %.2f",
                    masked,
                    masked / plain,
                    masked / before);
        }
        report(
                "masks by rule",
                "%s",
                Script.JSON.readTree(turnlog.ok("status", "--json").out()).at("/redaction/masks"));
    }

    void erase() throws Exception {
        double backfill = freshBackfill(home)[0];
        List<JsonNode> oldestFirst = turnlog.ok("threads", "--json").export().lines("").stream()
                .sorted(Comparator.comparing(
                        thread -> Instant.parse(thread.path("updatedAt").asText())))
                .toList();
        JsonNode middle = oldestFirst.get(oldestFirst.size() / 2);
        double one = seconds(() -> turnlog.ok("erase", middle.path("threadId").asText(), "--yes"));
        checkTheRest(oldestFirst.size() - 1);
        report("erase one thread; the backfill; ratio", "%.1f s; %.1f s; %.2f", one, backfill, one / backfill);

        freshBackfill(home);
        double before = share(data, "");
        Instant median = Instant.parse(middle.path("updatedAt").asText());
        long kept = oldestFirst.stream()
                .filter(thread ->
                        !Instant.parse(thread.path("updatedAt").asText()).isBefore(median))
                .count();
        double half = seconds(() -> turnlog.ok("erase", "--older-than", median, "--yes"));
        double freed = 1 - share(data, "") / before;
        checkTheRest(kept);
        report(
                "expire the older half; data folder freed",
                "%.1f s for %d of %d threads; %.0f%%",
                half,
                oldestFirst.size() - kept,
                oldestFirst.size(),
                100 * freed);
    }

    void scaling() throws Exception {
        for (String what : List.of("data", "thread", "turn")) {
            double[] times = new double[2];
            for (int size = 0; size < 2; size++) {
                Path input = what.equals("data") && size == 1 ? home : work.resolve(what + size);
                int count = size == 0 ? 2500 : 25_000;
                if (input != home) {
                    generator.home(
                            input,
                            what.equals("data") ? bytes / 10 : 1,
                            what.equals("thread") ? count : what.equals("turn") ? 1 : 0,
                            what.equals("turn") ? count : what.equals("thread") ? 1 : 0);
                }
                times[size] = freshBackfill(input)[0];
            }
            report("ten times the " + what, "%.1f s to %.1f s; %.1f times", times[0], times[1], times[1] / times[0]);
        }
    }

    /** Seconds, and peak resident megabytes. */
    private double[] freshBackfill(Path input, Object... more) throws Exception {
        return freshBackfill(turnlog, input, more);
    }

    private double[] freshBackfill(Launcher build, Path input, Object... more) throws Exception {
        Utils.delete(data.toFile());
        double[] result = new double[2];
        result[0] = seconds(() -> {
            Launcher.Running run =
                    build.start(Stream.concat(Stream.of("backfill", "--codex-home", input), Arrays.stream(more))
                            .toArray());
            while (!run.process().waitFor(100, TimeUnit.MILLISECONDS)) {
                result[1] = Math.max(result[1], peakMegabytes(run));
            }
            return assertThat(run.status()).as(run.err()).isZero();
        });
        Generator.check(input, build.ok("export").outFile());
        return result;
    }

    /** The other threads must be as their files are, also when they are rebuilt from what is left of the input. */
    private void checkTheRest(long threads) {
        assertThat(turnlog.ok("replay").err())
                .contains(Terminal.count(threads, "thread") + ",")
                .doesNotContain("not rebuilt");
        turnlog.ok("verify", "--codex-home", home);
    }
}
