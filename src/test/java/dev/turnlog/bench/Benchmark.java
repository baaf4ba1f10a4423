package dev.turnlog.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.client.CodexReading;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Connection;
import dev.turnlog.ops.Totals;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Every figure in docs/performance.md. Each run is a whole process with default settings, and its output is checked. */
public final class Benchmark {
    private final Path work =
            Files.createTempDirectory(Path.of("target"), "bench").toAbsolutePath();
    private final Path data = work.resolve("data");
    private final Launcher turnlog = new Launcher(work)
            .with("TURNLOG_JAVA_OPTS", System.getenv().getOrDefault("TURNLOG_JAVA_OPTS", ""))
            .with("TURNLOG_DATA_DIR", data);
    private final Generator generator = new Generator();
    private final Path home;
    private final long bytes;

    private Benchmark(String givenHome) throws IOException {
        home = givenHome == null ? work.resolve("fleet") : Path.of(givenHome).toAbsolutePath();
        if (givenHome == null) {
            generator.home(home, 1_000_000_000, 0, 0);
        }
        bytes = Script.json(Files.readString(home.resolve("totals.json")))
                .path("bytes")
                .asLong();
    }

    public static void main(String[] args) throws Exception {
        var words = new ArrayList<>(List.of(args));
        Function<String, String> option = name -> words.contains(name) ? words.remove(words.indexOf(name) + 1) : null;
        String codex = option.apply("--codex");
        var benchmark = new Benchmark(option.apply("--home"));
        words.removeAll(List.of("--codex", "--home"));
        try {
            for (String section : words.isEmpty()
                    ? List.of(
                            "backfill",
                            "redact",
                            "scaling",
                            "live",
                            "rebuild",
                            "fleet",
                            "server",
                            "commands",
                            "idle",
                            "erase")
                    : words) {
                switch (section) {
                    case "backfill" -> benchmark.backfill(codex);
                    case "redact" -> benchmark.redact();
                    case "scaling" -> benchmark.scaling();
                    case "live" -> benchmark.live();
                    case "rebuild" -> benchmark.rebuild();
                    case "fleet" -> benchmark.fleet();
                    case "server" -> benchmark.server();
                    case "commands" -> benchmark.commands();
                    case "erase" -> benchmark.erase();
                    case "idle" -> benchmark.idle();
                    default -> throw new IllegalArgumentException("no section " + section);
                }
            }
        } finally {
            Utils.delete(benchmark.work.toFile());
        }
        System.exit(0);
    }

    private static void report(String name, String format, Object... values) {
        System.out.printf(Locale.ROOT, "%-50s %s%n", name, String.format(Locale.ROOT, format, values));
    }

    private static double seconds(Callable<?> work) throws Exception {
        long start = System.nanoTime();
        work.call();
        return (System.nanoTime() - start) / 1e9;
    }

    private static double percentile(List<Double> values, double share) {
        return values.stream().sorted().toList().get((int) (share * (values.size() - 1)));
    }

    private double share(Path folder, String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> folder.relativize(file).toString().startsWith(prefix))
                            .mapToDouble(file -> file.toFile().length())
                            .sum()
                    / bytes;
        }
    }

    /** Seconds, and peak resident megabytes. */
    private double[] freshBackfill(Path input, Object... more) throws Exception {
        Utils.delete(data.toFile());
        double[] result = new double[2];
        result[0] = seconds(() -> {
            Launcher.Running run =
                    turnlog.start(Stream.concat(Stream.of("backfill", "--codex-home", input), Arrays.stream(more))
                            .toArray());
            while (!run.process().waitFor(100, TimeUnit.MILLISECONDS)) {
                try {
                    Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+)")
                            .matcher(Files.readString(
                                    Path.of("/proc/" + run.process().pid() + "/status")));
                    result[1] = peak.find() ? Long.parseLong(peak.group(1)) / 1e3 : result[1];
                } catch (IOException ended) {
                    break;
                }
            }
            return assertThat(run.status()).as(run.err()).isZero();
        });
        Generator.check(input, turnlog.ok("export").outFile());
        return result;
    }

    private void backfill(String codex) throws Exception {
        double[] own = null;
        for (int round = 0; round < 2; round++) {
            double baseline = codex == null
                    ? Double.NaN
                    : CodexReading.seconds(codex, home, Files.createTempDirectory(work, "codex"));
            own = freshBackfill(home);
            report(
                    "backfill; Codex's reading; ratio; peak memory",
                    "%.1f s; %.1f s; %.2f; %.0f MB",
                    own[0],
                    baseline,
                    own[0] / baseline,
                    own[1]);
        }
        report("data folder against input", "%.2f", share(data, ""));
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

    private void redact() throws Exception {
        for (int round = 0; round < 2; round++) {
            double plain = freshBackfill(home)[0];
            double masked = freshBackfill(home, "--redact")[0];
            report("backfill; with --redact; ratio", "%.1f s; %.1f s; %.2f", plain, masked, masked / plain);
        }
        report(
                "masks by rule",
                "%s",
                Script.JSON.readTree(turnlog.ok("status", "--json").out()).at("/redaction/masks"));
    }

    private void erase() throws Exception {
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

    /** The other threads must be as their files are, also when they are rebuilt from what is left of the input. */
    private void checkTheRest(long threads) {
        assertThat(turnlog.ok("replay").err())
                .contains(Terminal.count(threads, "thread") + ",")
                .doesNotContain("not rebuilt");
        turnlog.ok("verify", "--codex-home", home);
    }

    private void scaling() throws Exception {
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

    private Cluster connect() throws IOException {
        return Cluster.connect(Connection.to(
                "127.0.0.1:" + Files.readString(data.resolve("broker-port")).strip()));
    }

    private void live() throws Exception {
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

    private void rebuild() throws Exception {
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

    private static Function<String, String> apiOf(Launcher.Running server) {
        String url = server.err().replaceAll("(?s).*Viewer at (\\S+).*", "$1");
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        return path -> http.sendAsync(
                        HttpRequest.newBuilder(URI.create(url + path)).build(), HttpResponse.BodyHandlers.ofString())
                .join()
                .body();
    }

    private void fleet() throws Exception {
        for (String count :
                System.getenv().getOrDefault("AGENTS", "200 500 1000 4000").split(" ", -1)) {
            Utils.delete(data.toFile());
            Path agents = Files.createDirectories(work.resolve("agents" + count + "/sessions"))
                    .getParent();
            try (Launcher.Running run =
                    turnlog.start("run", "--codex-home", agents, "--port", 0).awaitErr("Viewer at")) {
                List<Double> delays = new BusyAgents(Integer.parseInt(count), agents, generator, apiOf(run)).run(40);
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

    private void server() throws Exception {
        Utils.delete(data.toFile());
        turnlog.ok("backfill", "--codex-home", home);
        Path live = Files.createDirectories(work.resolve("served"));
        try (Launcher.Running run =
                turnlog.start("run", "--codex-home", live, "--port", 0).awaitErr("Viewer at")) {
            Function<String, String> get = apiOf(run);
            report("building the index", "%.0f s", seconds(() -> {
                while (!get.apply("/healthz").contains("\"indexed\":true")) {
                    Thread.sleep(500);
                }
                return null;
            }));
            List<String> ids = Script.json(get.apply("/api/threads?limit=200")).findValuesAsText("threadId");
            var exports = new ArrayList<Double>();
            for (String id : ids.subList(0, 5)) {
                exports.add(seconds(() -> turnlog.ok("export", "--thread", id)));
            }
            report(
                    "export --thread beside run, median; slowest of 5",
                    "%.1f s; %.1f s",
                    percentile(exports, 0.5),
                    percentile(exports, 1));
            List<String> words = List.of("return", "if+not", "error+value", "name", "a.b", "import+path");
            JsonNode facets = Script.json(get.apply("/api/facets"));
            List<String> filters = List.of(
                    "status=completed",
                    "folder=" + URLEncoder.encode(facets.at("/folders/0/value").asText(), UTF_8),
                    "model=" + facets.at("/models/0/value").asText() + "&sort=newest",
                    "role=assistant&host=" + facets.at("/hosts/0/value").asText(),
                    "tool=command",
                    "from=2025-11-01&to=2026-02-01",
                    "thread=" + ids.get(0));
            Map<String, IntFunction<String>> requests = new TreeMap<>(Map.of(
                    "threads",
                    i -> "/api/threads",
                    "messages",
                    i -> "/api/threads/" + ids.get(i % ids.size()) + "/messages",
                    "search",
                    i -> "/api/search?q=" + words.get(i % words.size()),
                    "search with a filter",
                    i -> "/api/search?q=" + words.get(i % words.size()) + "&" + filters.get(i % filters.size())));
            for (Map.Entry<String, IntFunction<String>> request : requests.entrySet()) {
                var millis = new ArrayList<Double>();
                for (int i = 0; i < 200; i++) {
                    String path = request.getValue().apply(i);
                    millis.add(1000 * seconds(() -> assertThat(get.apply(path)).doesNotStartWith("{\"error")));
                }
                report("a page of " + request.getKey() + ", p95", "%.0f ms", percentile(millis, 0.95));
            }
            Script agent = Script.legacy(999_998).start();
            agent.write(live);
            var millis = new ArrayList<Double>();
            for (int i = 0; i < 60; i++) {
                String marker = "line " + i + ".";
                agent.sayEvent(marker).append(live);
                millis.add(1000
                        * seconds(() -> {
                            while (!get.apply("/api/threads/" + agent.id + "/messages")
                                    .contains(marker)) {
                                Thread.sleep(3);
                            }
                            return null;
                        }));
                Thread.sleep(50 + i);
            }
            report("line to API, median", "%.0f ms", percentile(millis, 0.5));
        }
    }

    /** The median of five runs. */
    private double commandSeconds(Object... arguments) throws Exception {
        var times = new ArrayList<Double>();
        for (int i = 0; i < 5; i++) {
            times.add(seconds(() -> assertThat(turnlog.ok(arguments).out()).isNotEmpty()));
        }
        return percentile(times, 0.5);
    }

    private void commands() throws Exception {
        Utils.delete(data.toFile());
        turnlog.ok("backfill", "--codex-home", home);
        double first = seconds(() -> turnlog.ok("search", "return"));
        report("the first search; its cache against input", "%.0f s; %.2f", first, share(data, "cache"));
        String id = turnlog.ok("threads", "--json")
                .export()
                .lines("")
                .get(0)
                .path("threadId")
                .asText();
        double help = commandSeconds("--help");
        report("--help", "%.2f s", help);
        timeReading("", id, help);
        Path none = Files.createDirectories(work.resolve("no-threads"));
        try (Launcher.Running run =
                turnlog.start("run", "--codex-home", none, "--port", 0).awaitErr("Viewer at")) {
            timeReading(" beside a server", id, help);
            assertThat(run.stop()).isZero();
        }
    }

    private void timeReading(String where, String threadId, double help) throws Exception {
        for (String command : List.of("threads", "usage", "show " + threadId, "search return")) {
            double time = commandSeconds((Object[]) command.split(" "));
            report(command.replaceAll(" .*", "") + where + "; against --help", "%.2f s; %.1f", time, time / help);
        }
    }

    private void idle() throws Exception {
        Utils.delete(data.toFile());
        Path many = work.resolve("many");
        for (int n = 0; n < 20_000; n++) {
            Files.setLastModifiedTime(Script.legacy(n).turns("a").write(many), FileTime.from(Script.START));
        }
        turnlog.ok("backfill", "--codex-home", many);
        try (Launcher.Running run = turnlog.start("run", "--codex-home", many).awaitErr("Following")) {
            Thread.sleep(60_000);
            Duration before = run.process().info().totalCpuDuration().orElseThrow();
            Thread.sleep(60_000);
            report(
                    "run idle on 20,000 files",
                    "%.1f%% of a core",
                    run.process()
                                    .info()
                                    .totalCpuDuration()
                                    .orElseThrow()
                                    .minus(before)
                                    .toMillis()
                            / 600.0);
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
