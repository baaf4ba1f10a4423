package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.ops.Totals;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** {@code run} while agents write, and while none does. */
final class LiveBenchmarks extends Measuring {
    LiveBenchmarks(Path work, Path home) throws IOException {
        super(work, home);
    }

    void live() throws Exception {
        Utils.delete(data.toFile());
        Path homes = Files.createDirectories(work.resolve("homes/live")).getParent();
        long threads = Script.json(Files.readString(home.resolve("totals.json")))
                        .path("threads")
                        .asLong()
                + 200;
        try (Launcher.Running run =
                        turnlog.start("run", "--codex-home", homes + "/*").awaitErr("Following");
                Cluster cluster = connect()) {
            try (var agents = new Agents(homes.resolve("live"), cluster, generator)) {
                Thread.sleep(15_000);
                agents.take();
                Thread.sleep(20_000);
                List<Double> quiet = agents.take();
                report(
                        "line to consumer, median; p99",
                        "%.0f ms; %.0f ms (%d lines)",
                        percentile(quiet, 0.5),
                        percentile(quiet, 0.99),
                        quiet.size());
                Files.createSymbolicLink(homes.resolve("fleet"), home);
                double took = seconds(() -> {
                    while (Totals.read(cluster).threads() < threads) {
                        Thread.sleep(4000);
                    }
                    agents.awaitAllWritten();
                    return null;
                });
                List<Double> busy = agents.take();
                report(
                        "the same during a backfill",
                        "%.0f ms; %.0f ms (%d lines in %.0f s)",
                        percentile(busy, 0.5),
                        percentile(busy, 0.99),
                        busy.size(),
                        took);
            }
            String id = Script.id(900_000);
            report("export --thread after that load", "%.1f s", seconds(() -> turnlog.ok("export", "--thread", id)));
        }
        Script later = Script.legacy(999_999).turns("after the kill");
        later.write(homes.resolve("live"));
        long start = System.nanoTime();
        try (Launcher.Running run =
                        turnlog.start("run", "--codex-home", homes + "/*").awaitErr("Following");
                Cluster cluster = connect()) {
            Wait.until(() -> Totals.read(cluster).threads() > threads);
            report("restart after kill -9, until new output", "%.1f s", (System.nanoTime() - start) / 1e9);
        }
    }

    void rebuild() throws Exception {
        Utils.delete(data.toFile());
        turnlog.ok("backfill", "--codex-home", home);
        Path live = Files.createDirectories(work.resolve("beside-rebuild"));
        try (Launcher.Running run = turnlog.start("run", "--codex-home", live).awaitErr("Following");
                Cluster cluster = connect();
                var agents = new Agents(live, cluster, generator)) {
            Thread.sleep(15_000);
            agents.take();
            double took = seconds(() -> {
                turnlog.ok("replay");
                agents.awaitAllWritten();
                return null;
            });
            List<Double> busy = agents.take();
            report(
                    "line to consumer during a rebuild, median; p99",
                    "%.0f ms; %.0f ms (%d lines in %.0f s)",
                    percentile(busy, 0.5),
                    percentile(busy, 0.99),
                    busy.size(),
                    took);
        }
    }

    void fleet() throws Exception {
        for (String count :
                System.getenv().getOrDefault("AGENTS", "200 500 1000 4000").split(" ", -1)) {
            Utils.delete(data.toFile());
            Path agents = Files.createDirectories(work.resolve("agents" + count + "/sessions"))
                    .getParent();
            try (Launcher.Running run =
                    turnlog.start("run", "--codex-home", agents, "--port", 0).awaitErr("Viewer at")) {
                List<Double> delays = new BusyAgents(
                                new WritingAgents(800_000, Integer.parseInt(count), agents, generator), apiOf(run))
                        .run(40);
                List<Double> late = delays.subList(delays.size() * 3 / 4, delays.size());
                report(
                        count + " agents to API: median, p95; last quarter",
                        "%.2f s, %.2f s; %.2f s, %.2f s",
                        percentile(delays, 0.5),
                        percentile(delays, 0.95),
                        percentile(late, 0.5),
                        percentile(late, 0.95));
                assertThat(run.stop()).isZero();
            }
        }
    }

    void idle() throws Exception {
        Utils.delete(data.toFile());
        Path many = work.resolve("many");
        for (int n = 0; n < 20_000; n++) {
            Files.setLastModifiedTime(Script.legacy(n).turns("a").write(many), FileTime.from(Script.START));
        }
        turnlog.ok("backfill", "--codex-home", many);
        try (Launcher.Running run = turnlog.start("run", "--codex-home", many).awaitErr("Following")) {
            Thread.sleep(60_000);
            double before = cpuSeconds(run);
            Thread.sleep(60_000);
            report("run idle on 20,000 files", "%.1f%% of a core", 100 * (cpuSeconds(run) - before) / 60);
        }
        generator.home(work.resolve("one"), 1, 12, 15);
        Path file = Script.legacy(1).path(work.resolve("one"));
        report(
                "inspect; --help",
                "%.2f s for %.1f MB; %.2f s",
                seconds(() -> turnlog.ok("inspect", file)),
                Files.size(file) / 1e6,
                seconds(() -> turnlog.ok("--help")));
    }
}
