package dev.turnlog.bench;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Connection;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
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
        turnlog = new Launcher(work)
                .with("TURNLOG_JAVA_OPTS", System.getenv().getOrDefault("TURNLOG_JAVA_OPTS", ""))
                .with("TURNLOG_DATA_DIR", data);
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

    double share(Path folder, String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> folder.relativize(file).toString().startsWith(prefix))
                            .mapToDouble(file -> file.toFile().length())
                            .sum()
                    / bytes;
        }
    }

    static double cpuSeconds(Launcher.Running running) {
        return running.process().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
    }

    static Function<String, String> apiOf(Launcher.Running server) {
        String url = server.err().replaceAll("(?s).*Viewer at ([^#]+)/#.*", "$1");
        String token = server.err().replaceAll("(?s).*#token=(\\w+).*", "$1");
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
