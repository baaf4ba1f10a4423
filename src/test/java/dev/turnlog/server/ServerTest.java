package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnlog.format.ThreadFilter;
import dev.turnlog.job.Metrics;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.search.Library;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The API and the socket, on a real broker. */
class ServerTest {
    private static final String TOKEN = "0123456789abcdef";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Script rollout = Script.legacy(1);
    private Pipeline pipeline;
    private Library library;
    private WebServer server;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        pipeline = new Pipeline(folder);
        serve();
    }

    private void serve() throws IOException {
        library = Library.open(pipeline.cluster.connection(), folder.resolve("cache"))
                .start();
        server = new WebServer(
                new Access(InetAddress.getLoopbackAddress(), 0, TOKEN, Set.of("history.example")),
                library,
                new Metrics().processor(pipeline.processing).totals(pipeline.cluster));
    }

    @AfterEach
    void stop() throws IOException {
        server.close();
        library.close();
        pipeline.close();
    }

    private HttpResponse<String> request(String path, String... headers) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(server.url() + path)).headers(headers);
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private HttpResponse<String> request(String path) throws Exception {
        return request(path, "Authorization", "Bearer " + TOKEN);
    }

    private JsonNode get(String path) throws Exception {
        return Script.json(request(path).body());
    }

    private List<String> texts(JsonNode page) {
        var texts = new ArrayList<String>();
        page.path("messages").forEach(message -> texts.add(message.path("text").asText()));
        return texts;
    }

    private void publish(Script... scripts) {
        Arrays.stream(scripts).forEach(script -> script.write(pipeline.home));
        pipeline.backfill();
        List<HistoryThread> threads = pipeline.reader.threads();
        Wait.until(() -> threads.stream()
                        .allMatch(thread -> library.read(thread.threadId(), Conversation::thread)
                                .equals(Optional.of(thread)))
                && library.threads()
                        .page(new ThreadFilter(null, null, null, null, null, null), null, 100)
                        .threads()
                        .containsAll(threads)
                && library.isIndexed());
    }

    private List<String> search(String query) throws Exception {
        JsonNode hits = get("/api/search?q=" + URLEncoder.encode(query, UTF_8)).required("hits");
        return StreamSupport.stream(hits.spliterator(), false)
                .map(hit -> hit.path("field").asText() + " "
                        + hit.at("/snippet/match").asText())
                .toList();
    }

    @Test
    void threadsAndMessagesArePagedAndFilteredAndACursorSurvivesNewMessages() throws Exception {
        String thread = "/api/threads/" + rollout.id;
        publish(
                rollout.turns("a", "b", "c"),
                Script.legacy(2)
                        .line("turn_context", "{'model':'m2','cwd':'/other'}")
                        .start()
                        .tokens(7),
                Script.legacy(3));
        JsonNode first = get("/api/threads?limit=2");
        assertThat(first.findValuesAsText("threadId")).containsExactly(rollout.id, Script.id(2));
        assertThat(get("/api/threads?before=" + first.path("older").asText()).findValuesAsText("threadId"))
                .containsExactly(Script.id(3));
        for (String filter : List.of(
                "status=running",
                "model=m2",
                "folder=/other/",
                "host=host-a&since=2026-01-02T03:01:00Z&until=2026-01-02T03:03:00Z")) {
            assertThat(get("/api/threads?" + filter).findValuesAsText("threadId"))
                    .as(filter)
                    .containsExactly(Script.id(2));
        }
        assertThat(get("/api/usage?by=model").findValuesAsText("inputTokens")).containsExactly("300", "7");
        assertThat(((ObjectNode) get(thread)).<JsonNode>without("provenance"))
                .isEqualTo(pipeline.export().thread());
        JsonNode newest = get(thread + "/messages?limit=2");
        assertThat(newest.path("messages"))
                .containsExactlyElementsOf(pipeline.export().lines("message").subList(4, 6));
        Saved.of(rollout, "c", "C", "d", "Saved").write(pipeline.snapshots);
        publish(rollout.turns("d"));
        assertThat(texts(get(thread + "/messages?limit=3&before="
                        + newest.path("older").asText())))
                .containsExactly("A", "b", "B");
        assertThat(texts(get(thread + "/messages?limit=1&view=native"))).containsExactly("D");
        for (String missing : List.of(
                "/api/threads/none",
                "/api/threads/none/messages",
                thread + "/images/00",
                "/nothing",
                "/viewer/..%2Fopenapi.json")) {
            assertThat(request(missing).statusCode()).as(missing).isIn(400, 404);
            assertThat(get(missing).path("error").isTextual()).as(missing).isTrue();
        }
        assertThat(request("/api/threads/none").statusCode()).isEqualTo(404);
        for (String wrong : List.of(
                "/api/threads?limit=999",
                "/api/threads?before=x",
                "/api/threads?since=x",
                thread + "/messages?before=x",
                "/api/usage?by=x",
                "/api/search")) {
            assertThat(request(wrong).statusCode()).as(wrong).isEqualTo(400);
        }
        assertThat(request("/api/search?q=" + "x".repeat(20_000)).statusCode()).isEqualTo(414);
        assertThat(request("/metrics").body())
                .contains(
                        "turnlog_input_lines_total{fate=\"used\"}",
                        "turnlog_threads{mode=\"merged\"} 1.0",
                        "turnlog_lag_records");
    }

    @Test
    void searchIgnoresCaseAndAccentsFindsChineseAndForgetsWhatIsUndone() throws Exception {
        String page = "<html>" + "filler ".repeat(9000) + "needle_at_end";
        publish(rollout.start()
                .user("Le CAFÉ de Zoe\u0308")
                .call("c", "{\"cmd\":\"cat src/invoice.js\\nnext\"}")
                .result("c", page)
                .say("发票总额已经修好了")
                .complete()
                .turns("undone"));
        assertThat(search("cafe zoë")).containsExactly("prompt CAFÉ");
        assertThat(search("总额")).containsExactly("reply 总额");
        assertThat(search("额总")).isEmpty();
        assertThat(search("INVOICE next")).containsExactly("tool_input invoice");
        assertThat(search("needle_at_end")).containsExactly("tool_output needle_at_end");
        for (String odd : List.of("", "\"(*:* AND [", "😀", "x ".repeat(2000), "\0")) {
            assertThat(search(odd)).isEmpty();
        }
        JsonNode tool = get("/api/threads/" + rollout.id + "/messages").at("/messages/1/parts/0");
        HttpResponse<String> whole = request(tool.path("outputUrl").asText());
        assertThat(tool.path("output").asText()).hasSize(4096);
        assertThat(whole.body()).isEqualTo(page);
        assertThat(whole.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/plain");
        assertThat(search("undone")).hasSize(2);
        publish(rollout.rollBack(1));
        Wait.untilAsserted(() -> assertThat(search("undone")).isEmpty());
    }

    @Test
    void theCacheResumesAndRebuildsItself() throws Exception {
        publish(rollout.turns("a"));
        for (String deleted : List.of("nothing", "v1/text-index", "v1/threads", "")) {
            server.close();
            library.close();
            org.apache.kafka.common.utils.Utils.delete(
                    folder.resolve("cache").resolve(deleted).toFile());
            rollout.rollBack(deleted.equals("nothing") ? 0 : 1)
                    .turn("now " + deleted, "Answer")
                    .write(pipeline.home);
            pipeline.backfill();
            serve();
            publish();
            assertThat(texts(get("/api/threads/" + rollout.id + "/messages")))
                    .containsExactly("a", "A", "now " + deleted, "Answer");
            assertThat(search("now")).hasSize(1);
        }
    }

    @Test
    void hostOriginAndTokenAreChecked() throws Exception {
        assertThat(request("/api/threads", "Authorization", "Bearer wrong").statusCode())
                .isEqualTo(401);
        assertThat(request("/", "Origin", "http://evil.example").statusCode()).isEqualTo(403);
        assertThat(request("/", "Origin", "https://history.example")
                        .headers()
                        .firstValue("Content-Security-Policy")
                        .orElseThrow())
                .contains("default-src 'none'");
        try (var socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort())) {
            socket.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: evil.example\r\nConnection: close\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403");
        }
        assertThatThrownBy(() -> new Client("http://evil.example"))
                .hasCauseInstanceOf(java.net.http.WebSocketHandshakeException.class);
        assertThat(new Client(server.url()).ask("{'type':'load_session','sessionId':'x'}"))
                .isEqualTo(Script.json("{'type':'auth_result','success':false}"));
        assertThatThrownBy(() -> new Access(InetAddress.getByName("0.0.0.0"), 0, null, Set.of()))
                .hasMessageContaining("--token-file");
    }

    @Test
    void theSocketPagesLikeCcWebAndThenPushes() throws Exception {
        IntStream.range(0, 20).forEach(i -> rollout.turns("p" + i));
        Saved.of(rollout, "p19", "P19").write(pipeline.snapshots);
        publish(rollout);
        var client = new Client(server.url());
        assertThat(client.ask("{'type':'auth','token':'%s'}".formatted(TOKEN))
                        .path("success")
                        .asBoolean())
                .isTrue();
        for (String[] request : new String[][] {
            {"load_session", "web-1", "session_info"}, {"resume_session", rollout.id, "resume_session_result"}
        }) {
            List<JsonNode> frames = List.of(
                    client.ask("{'type':'%s','sessionId':'%s'}".formatted(request[0], request[1])),
                    client.next(),
                    client.next());
            assertThat(frames)
                    .extracting(frame -> frame.path("type").asText() + " "
                            + frame.path("messages").size() + " " + frame.path("remaining"))
                    .containsExactly(request[2] + " 12 2", "session_history_chunk 24 1", "session_history_chunk 4 0");
            assertThat(frames.get(0).path("historyTotal").asInt()).isEqualTo(40);
            assertThat(Stream.of(2, 1, 0).flatMap(i -> frames.get(i).findValuesAsText("content").stream()))
                    .containsExactlyElementsOf(pipeline.export().texts());
        }
        assertThat(texts(client.ask("{'type':'load_session_history_chunk','sessionId':'%s','historyCursor':2}"
                        .formatted(rollout.id))))
                .containsExactly("p0", "P0");
        publish(rollout.start().user("live", "c1"));
        assertThat(texts(client.next())).containsExactly("live");
        publish(rollout.rollBack(1));
        assertThat(client.next().path("removed")).containsExactly(TextNode.valueOf("c1"));
        assertThat(client.ask("{'type':'load_session','sessionId':'none'}")
                        .path("code")
                        .asText())
                .isEqualTo("not_found");
    }

    @Test
    void aClientThatDoesNotReadHoldsNobodyUp() throws Exception {
        IntStream.range(0, 40).forEach(i -> rollout.turn(i + "x".repeat(300_000), "A"));
        publish(rollout);
        var stalled = new Client(server.url());
        stalled.reading = false;
        stalled.ask("{'type':'auth','token':'%s'}".formatted(TOKEN));
        stalled.socket
                .sendText("{\"type\":\"load_session\",\"sessionId\":\"%s\"}".formatted(rollout.id), true)
                .join();
        publish(rollout.turns("later"));
        assertThat(texts(get("/api/threads/" + rollout.id + "/messages?limit=1")))
                .containsExactly("LATER");
        Wait.until(() -> stalled.socket
                .sendPing(ByteBuffer.allocate(0))
                .handle((sent, error) -> error != null)
                .join());
    }

    @Test
    void theOpenApiFileHasExactlyTheRoutes() throws Exception {
        var routes = new TreeSet<>(new Api(library).routes().keySet());
        routes.addAll(List.of("/healthz", "/metrics"));
        JsonNode spec = get("/openapi.json");
        assertThat(spec.path("paths").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(routes);
        publish(rollout.turns("a"));
        assertThat(get("/healthz").path("status").asText()).isEqualTo("ok");
        assertThat(spec.at("/components/schemas/Thread/properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(get("/api/threads/" + rollout.id)::fieldNames);
        assertThat(spec.at("/components/schemas/Message/properties").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(
                        get("/api/threads/" + rollout.id + "/messages").at("/messages/0")::fieldNames);
    }

    private final class Client implements WebSocket.Listener {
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

        JsonNode next() throws InterruptedException {
            return requireNonNull(frames.poll(2, TimeUnit.MINUTES));
        }
    }
}
