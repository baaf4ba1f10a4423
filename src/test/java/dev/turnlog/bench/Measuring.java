package dev.turnlog.bench;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Connection;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Released;
import dev.turnlog.testing.Script;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What all benchmarks share. Each run is a whole process with default settings, and its output is checked. */
abstract class Measuring {
    final Path work;
    final Path data;
    final Path home;
    final long bytes;
    final Launcher turnlog;
    final Generator generator = new Generator();

    Measuring(Path work, Path home) throws IOException {
        this.work = work;
        this.home = home;
        data = work.resolve("data");
        bytes = Script.json(Files.readString(home.resolve("totals.json")))
                .path("bytes")
                .asLong();
        turnlog = now().turnlog();
    }

    record Build(String name, Launcher turnlog) {}

    private Build build(String name, Path installation) {
        return new Build(
                name,
                new Launcher(work, installation)
                        .with("TURNLOG_JAVA_OPTS", System.getenv().getOrDefault("TURNLOG_JAVA_OPTS", ""))
                        .with("TURNLOG_DATA_DIR", data));
    }

    final Build now() {
        return build("now", Path.of(""));
    }

    /** The last release and this code. On a shared machine only the ratio of two runs in turn holds. */
    List<Build> builds() throws Exception {
        Build last = build(Released.SECOND.version, Released.SECOND.home);
        // The first start makes the class archive.
        last.turnlog().ok("demo");
        return List.of(last, now());
    }

    static Launcher.Running serving(Launcher turnlog, Object agents, Object... more) throws InterruptedException {
        Launcher.Running run = turnlog.start(
                        Stream.concat(Stream.of("run", "--codex-home", agents, "--port", 0), Stream.of(more))
                                .toArray())
                .awaitErr("Viewer at");
        awaitIndex(run);
        return run;
    }

    static void awaitIndex(Launcher.Running server) throws InterruptedException {
        Function<String, String> api = apiOf(server);
        while (!api.apply("/healthz").contains("\"indexed\":true")) {
            Thread.sleep(200);
        }
    }

    /** It is 0 once the process has ended. */
    static double peakMegabytes(Launcher.Running running) {
        try {
            Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+)")
                    .matcher(Files.readString(
                            Path.of("/proc/" + running.process().pid() + "/status")));
            return peak.find() ? Long.parseLong(peak.group(1)) / 1024.0 : 0;
        } catch (IOException ended) {
            return 0;
        }
    }

    static void report(String name, String format, Object... values) {
        System.out.printf(Locale.ROOT, "%-50s %s%n", name, String.format(Locale.ROOT, format, values));
    }

    static double seconds(Callable<?> work) throws Exception {
        long start = System.nanoTime();
        work.call();
        return (System.nanoTime() - start) / 1e9;
    }

    static double percentile(List<Double> values, double share) {
        return values.stream().sorted().toList().get((int) (share * (values.size() - 1)));
    }

    double share(Path folder, String prefix) {
        return bytesIn(folder, prefix) / bytes;
    }

    /** The files may come and go meanwhile. A running broker's indexes are sparse, and left out. */
    static double bytesIn(Path folder, String prefix) {
        return bytesIn(folder.toFile(), folder.resolve(prefix).toString());
    }

    private static double bytesIn(File file, String prefix) {
        File[] inside = file.listFiles();
        return inside != null
                ? Stream.of(inside).mapToDouble(each -> bytesIn(each, prefix)).sum()
                : file.getPath().startsWith(prefix) && !file.getName().matches("\\d+\\.(time)?index")
                        ? file.length()
                        : 0;
    }

    static double cpuSeconds(Launcher.Running running) {
        return running.process().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    static Function<String, String> apiOf(Launcher.Running server) {
        String url = server.err().replaceAll("(?s).*Viewer at (http://[\\d.:]+).*", "$1");
        String token = server.err().replaceAll("(?s).*#token=(\\w+).*", "$1").replaceAll("(?s).*\\s.*", "none");
        return apiAt(url, token);
    }

    Cluster connect() throws IOException {
        return Cluster.connect(Connection.from(data.resolve("client.properties")));
    }

    static Function<String, String> apiAt(String url, String token) {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        return path -> http.sendAsync(
                        HttpRequest.newBuilder(URI.create(url + path))
                                .header("Authorization", "Bearer " + token)
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join()
                .body();
    }
}
