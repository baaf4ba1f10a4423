package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Table;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.testing.Agent;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server on a real broker, and ways to ask it. */
abstract class Served {
    static final String TOKEN = "0123456789abcdef";
    static final int PLACES = 4;
    static final long RESERVE = 8 << 20;

    final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    final Script rollout = Script.legacy(1);
    final Capacity capacity = new Capacity(PLACES, RESERVE);
    Pipeline pipeline;
    HistoryCache cache;
    WebServer server;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        pipeline = new Pipeline(folder);
        Files.writeString(tokenFile(), TOKEN);
        serve();
    }

    Path tokenFile() {
        return folder.resolve("tokens");
    }

    void serve() throws IOException {
        cache = HistoryCache.open(pipeline.cluster.connection(), new CacheFolder(folder.resolve("cache")))
                .start();
        server = new WebServer(
                new Access(
                                InetAddress.getLoopbackAddress(),
                                0,
                                new TokenFile(tokenFile(), notice -> {}),
                                Set.of("history.example"))
                        .recordedIn(new AuditLog(pipeline.cluster, notice -> {})),
                cache,
                null,
                new Metrics()
                        .processor(pipeline.processing)
                        .totals(pipeline.cluster)
                        .disk(() -> 2, () -> 1),
                Prices.listed(),
                capacity);
        // Until then every route that reads the history answers 503.
        Wait.until(cache::isReady);
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        cache.close();
        pipeline.close();
    }

    HttpResponse<String> request(String path, String... headers) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(server.url() + path)).headers(headers);
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> request(String path) throws Exception {
        return request(path, "Authorization", "Bearer " + TOKEN);
    }

    /** Calls a tool over HTTP. The arguments are JSON with single quotes. */
    HttpResponse<String> callTool(String token, String path, String name, String arguments, String caller)
            throws Exception {
        return http.send(
                HttpRequest.newBuilder(URI.create(server.url() + path))
                        .header("Authorization", "Bearer " + token)
                        .header("Content-Type", "application/json")
                        .header("Accept", "application/json, text/event-stream")
                        .POST(HttpRequest.BodyPublishers.ofString(Agent.call(1, name, arguments, caller)))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    JsonNode get(String path) throws Exception {
        return Script.json(request(path).body());
    }

    List<String> texts(JsonNode page) {
        var texts = new ArrayList<String>();
        page.path("messages").forEach(message -> texts.add(message.path("text").asText()));
        return texts;
    }

    void publish(Script... scripts) {
        Arrays.stream(scripts).forEach(script -> script.write(pipeline.home));
        pipeline.backfill();
        List<HistoryThread> threads = pipeline.reader.threads();
        Wait.until(() -> threads.stream()
                        .allMatch(thread -> cache.read(thread.threadId(), Conversation::thread)
                                .equals(Optional.of(thread)))
                && cache.threads()
                        .page(
                                ThreadFilter.ALL,
                                null,
                                100,
                                (rows, older) -> rows.stream()
                                        .map(row -> row.listed().load().thread())
                                        .toList())
                        .containsAll(threads)
                && cache.isIndexed());
        Wait.untilAsserted(() -> pipeline.reader
                .with(Table.ALL)
                .forEach(published -> List.of(Table.THREADS, Table.TURNS, Table.CALLS, Table.USAGE)
                        .forEach(table -> assertThat(cache.<List<?>>read(
                                        published.thread().threadId(),
                                        held -> held.rows(table).toList()))
                                .contains(published.rows(table).toList()))));
    }

    List<String> search(String query) throws Exception {
        JsonNode hits = get("/api/search?q=" + URLEncoder.encode(query, UTF_8)).required("hits");
        return StreamSupport.stream(hits.spliterator(), false)
                .map(hit -> hit.path("field").asText() + " "
                        + hit.at("/snippet/match").asText())
                .toList();
    }

    final class Client implements WebSocket.Listener {
        final WebSocket socket;
        volatile boolean reading = true;
        private final BlockingQueue<JsonNode> frames = new LinkedBlockingQueue<>();
        private final StringBuilder text = new StringBuilder();

        Client(String origin) {
            socket = http.newWebSocketBuilder()
                    .header("Origin", origin)
                    .buildAsync(URI.create(server.url().replace("http", "ws") + "/ws"), this)
                    .join();
        }

        @Override
        public CompletableFuture<?> onText(WebSocket from, CharSequence data, boolean last) {
            text.append(data);
            if (last) {
                frames.add(Script.json(text.toString()));
                text.setLength(0);
            }
            if (reading) {
                from.request(1);
            }
            return null;
        }

        JsonNode ask(String frame) throws InterruptedException {
            socket.sendText(Script.json(frame).toString(), true).join();
            return next();
        }

        boolean hasNext() {
            return !frames.isEmpty();
        }

        JsonNode next() throws InterruptedException {
            return requireNonNull(frames.poll(2, TimeUnit.MINUTES));
        }
    }
}
