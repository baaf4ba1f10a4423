package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.ingest.remote.GatewayClient;
import dev.turnlog.ingest.remote.GatewayUplink;
import dev.turnlog.ingest.remote.HttpRoute;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Senders through one gateway. */
final class GatewayBenchmarks extends Measuring {
    private static final int AGENTS_EACH = 10;
    private static final int SECONDS = 40;
    private final int port = Ports.free();
    private final String url = "http://127.0.0.1:" + port;

    GatewayBenchmarks(Path work, Path home) throws IOException {
        super(work, home);
    }

    private Launcher.Running start(String... command) throws IOException {
        ObjectNode tokens = Json.object();
        tokens.putObject("reader").put("token", Hashes.uuid("reader")).put("scope", "all");
        IntStream.range(0, 200)
                .forEach(i -> tokens.putObject("host" + i)
                        .put("token", Hashes.uuid("host" + i))
                        .put("scope", "ship"));
        Path file = Files.writeString(work.resolve("tokens"), tokens.toString());
        return turnlog.start(Stream.concat(Stream.of(command), Stream.of("--port", port, "--token-file", file))
                        .toArray())
                .awaitErr("Ctrl-C");
    }

    /** The senders are threads of this process, since 200 processes would not fit the machine. */
    void senders() throws Exception {
        for (int count : Stream.of(
                        System.getenv().getOrDefault("SENDERS", "200").split(" ", -1))
                .map(Integer::valueOf)
                .toList()) {
            Utils.delete(data.toFile());
            Path homes = Files.createTempDirectory(work, "senders");
            Function<String, String> api = apiAt(url, Hashes.uuid("reader"));
            var stop = new AtomicBoolean();
            ExecutorService threads = Executors.newCachedThreadPool();
            try (Launcher.Running run = start("run", "--gateway")) {
                // The first scrape sets the metrics up.
                assertThat(metric(api, "turnlog_gateway_receipts_total")).isZero();
                var running = new ArrayList<Future<?>>();
                for (int i = 0; i < count; i++) {
                    String host = "host" + i;
                    Path own = Files.createDirectories(homes.resolve(host));
                    running.add(threads.submit(() -> follow(host, own, stop)));
                }
                var agents = new WritingAgents(
                        800_000,
                        count * AGENTS_EACH,
                        agent -> homes.resolve("host" + agent % count),
                        generator,
                        2 * SECONDS,
                        Script.START);
                CompletableFuture<double[]> halfway = CompletableFuture.supplyAsync(
                        () -> new double[] {cpuSeconds(run), metric(api, "turnlog_gateway_receipts_total")},
                        CompletableFuture.delayedExecutor(SECONDS, TimeUnit.SECONDS));
                List<Double> delays = agents.playAndTime(api, SECONDS);
                double cpu = halfway.get()[0];
                double receipts = halfway.get()[1];
                double lines = agents.linesFrom(SECONDS);
                report(
                        count + " senders: until served, median; p95",
                        "%.2f s; %.2f s (%d writes)",
                        percentile(delays, 0.5),
                        percentile(delays, 0.95),
                        delays.size());
                report(
                        "  receipts to one sender; CPU for a line",
                        "%.0f; %.2f ms",
                        (metric(api, "turnlog_gateway_receipts_total") - receipts) / count,
                        1000 * (cpuSeconds(run) - cpu) / lines);
                stop.set(true);
                for (Future<?> sender : running) {
                    sender.get();
                }
            } finally {
                threads.shutdownNow();
            }
        }
    }

    private static double metric(Function<String, String> api, String name) {
        return api.apply("/metrics")
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findFirst()
                .orElseThrow();
    }

    private Void follow(String host, Path own, AtomicBoolean stop) throws IOException, InterruptedException {
        // Hundreds of threads would crowd out the processor's few, which hosts of their own cannot. The threads that
        // this one starts inherit it.
        assertThat(turnlog.spawn(List.of(
                                "renice",
                                "-n",
                                "10",
                                "-p",
                                Path.of("/proc/thread-self")
                                        .toRealPath()
                                        .getFileName()
                                        .toString()))
                        .status())
                .isZero();
        var client = new GatewayClient(new HttpRoute(url, null, Map.of()), Hashes.uuid(host), host);
        var options = new Shipper.Options(
                Rules.folders(List.of(own.toString()), List.of()), host, true, Shipper.LIVE_WINDOW_BYTES);
        try (var shipper =
                new Shipper(GatewayUplink.connect(client, true, System.out::println), options, System.out::println)) {
            shipper.run(stop::get);
        }
        return null;
    }

    /** Both go from a shipper's process into the same running set, and end when the history has all. */
    void backfill() throws Exception {
        double direct = shipped(false);
        double through = shipped(true);
        report(
                "backfill straight; through the gateway; ratio",
                "%.1f s; %.1f s; %.2f",
                direct,
                through,
                through / direct);
    }

    private double shipped(boolean throughGateway) throws Exception {
        Utils.delete(data.toFile());
        try (Launcher.Running run = start("run", "--gateway");
                Cluster cluster = connect()) {
            var host = new Launcher(Files.createTempDirectory(work, "host"))
                    .with("TURNLOG_JAVA_OPTS", "")
                    .with("TURNLOG_TOKEN", Hashes.uuid("host0"));
            cluster.connection()
                    .kafkaSettings()
                    .forEach((name, value) ->
                            host.with("TURNLOG_KAFKA_" + name.replace('.', '_').toUpperCase(Locale.ROOT), value));
            var group = new ProcessorGroup(cluster);
            double took = seconds(() -> {
                host.ok(
                        "ship",
                        "--once",
                        "--codex-home",
                        home,
                        throughGateway ? "--to" : "--bootstrap-servers",
                        throughGateway ? url : cluster.connection().bootstrapServers());
                while (group.lag(group.inputEnds()) > 0) {
                    Thread.sleep(200);
                }
                return null;
            });
            assertThat(run.stop()).isZero();
            Generator.check(home, turnlog.ok("export").outFile());
            return took;
        }
    }
}
