package dev.turnlog.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.kafka.common.utils.Utils;

/** The API and the reading commands. */
final class ReadingBenchmarks extends Measuring {
    ReadingBenchmarks(Path work, Path home) throws IOException {
        super(work, home);
    }

    void server() throws Exception {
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

    void commands() throws Exception {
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

    /** The median of five runs. */
    private double commandSeconds(Object... arguments) throws Exception {
        var times = new ArrayList<Double>();
        for (int i = 0; i < 5; i++) {
            times.add(seconds(() -> assertThat(turnlog.ok(arguments).out()).isNotEmpty()));
        }
        return percentile(times, 0.5);
    }
}
