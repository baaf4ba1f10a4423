package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.common.utils.Utils;

/** {@code run --port} while agents write, and while none does. */
final class LiveBenchmarks extends Measuring {
    private static final int WARM_SECONDS = 40;
    private static final int SECONDS = 40;

    LiveBenchmarks(Path work, Path home) throws IOException {
        super(work, home);
    }

    void fleet() throws Exception {
        for (String size :
                System.getenv().getOrDefault("AGENTS", "2000 5000 10000").split(" ", -1)) {
            int count = Integer.parseInt(size);
            // The last release would need many minutes to catch up with more.
            for (Build build : count <= 5000 ? builds() : List.of(now())) {
                fleet(build, count);
            }
        }
    }

    private void fleet(Build build, int count) throws Exception {
        Utils.delete(data.toFile());
        Path agents = Files.createTempDirectory(work, "agents");
        var writing = new WritingAgents(800_000, count, agents, new Generator(), WARM_SECONDS + SECONDS);
        build.turnlog().ok("backfill", "--codex-home", agents);
        try (Launcher.Running run = serving(build.turnlog(), agents)) {
            CompletableFuture<double[]> warm = CompletableFuture.supplyAsync(
                    () -> new double[] {cpuSeconds(run), bytesIn(data, "")},
                    CompletableFuture.delayedExecutor(WARM_SECONDS, TimeUnit.SECONDS));
            var delays = new ArrayList<Double>();
            double took = seconds(() -> delays.addAll(writing.playAndTime(apiOf(run), WARM_SECONDS)));
            long lines = writing.linesFrom(WARM_SECONDS);
            report(
                    count + " agents, " + build.name(),
                    "%d lines/s; median %.2f s; p95 %.2f s; behind at the end %.1f s; %.2f ms of CPU for a line; disk %.1f; %.0f MB",
                    lines / SECONDS,
                    percentile(delays, 0.5),
                    percentile(delays, 0.95),
                    Math.max(0, took - WARM_SECONDS - SECONDS),
                    1000 * (cpuSeconds(run) - warm.get()[0]) / lines,
                    (bytesIn(data, "") - warm.get()[1]) / writing.bytesFrom(WARM_SECONDS),
                    peakMegabytes(run));
        }
        Utils.delete(agents.toFile());
    }

    /** Both builds idle at the same time, so that the machine's noise is the same for both. */
    void idle() throws Exception {
        var runs = new LinkedHashMap<Build, Launcher.Running>();
        try {
            for (Build build : builds()) {
                Path own = Files.createDirectories(work.resolve(build.name() + "/sessions"))
                        .getParent();
                runs.put(build, serving(build.turnlog(), own, "--data-dir", own.resolve("data")));
            }
            Thread.sleep(60_000);
            var before = new HashMap<Build, Double>();
            runs.forEach((build, run) -> before.put(build, cpuSeconds(run)));
            Thread.sleep(40_000);
            runs.forEach((build, run) -> report(
                    "idle, " + build.name(), "%.1f%% of a core", 100 * (cpuSeconds(run) - before.get(build)) / 40));
            loneLines(runs);
        } finally {
            runs.values().forEach(Launcher.Running::close);
        }
    }

    /** The builds take turns, and the first 40 lines of each only warm it. */
    private void loneLines(Map<Build, Launcher.Running> runs) throws Exception {
        Script agent = Script.legacy(1).start().user("go");
        var apis = new LinkedHashMap<String, Function<String, String>>();
        runs.forEach((build, run) -> {
            apis.put(build.name(), apiOf(run));
            agent.write(work.resolve(build.name()));
        });
        var times = new LinkedHashMap<String, List<Double>>();
        for (int i = 0; i < 100; i++) {
            String mark = "mark-" + i + "-";
            agent.say(mark);
            for (String name : apis.keySet()) {
                Thread.sleep(100 + i % 7 * 10);
                agent.append(work.resolve(name));
                times.computeIfAbsent(name, unused -> new ArrayList<>()).add(seconds(() -> {
                    while (!apis.get(name)
                            .apply("/api/threads/" + agent.id + "/messages?limit=1")
                            .contains(mark)) {
                        Thread.sleep(3);
                    }
                    return null;
                }));
            }
        }
        times.forEach((name, all) -> report(
                "a lone line until the API has it, " + name, "%.0f ms", 1000 * percentile(all.subList(40, 100), 0.5)));
    }

    void besideOtherWork() throws Exception {
        Utils.delete(data.toFile());
        Path homes = Files.createDirectories(work.resolve("homes"));
        var duringImport = new WritingAgents(900_000, 500, homes.resolve("first"), generator, SECONDS);
        var duringRebuild = new WritingAgents(901_000, 500, homes.resolve("second"), generator, SECONDS);
        try (Launcher.Running run = serving(turnlog, homes + "/*")) {
            Files.createSymbolicLink(homes.resolve("old"), home);
            report(
                    "500 agents beside an import, p95",
                    "%.2f s",
                    percentile(duringImport.playAndTime(apiOf(run), 0), 0.95));
            awaitIndex(run);
            try (Launcher.Running replay = turnlog.start("replay")) {
                report(
                        "500 agents beside a rebuild, p95",
                        "%.2f s",
                        percentile(duringRebuild.playAndTime(apiOf(run), 0), 0.95));
                assertThat(replay.status()).isZero();
            }
        }
    }
}
