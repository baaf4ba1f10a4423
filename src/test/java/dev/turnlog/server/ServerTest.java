package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.testing.Logged;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ServerTest extends Served {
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
        assertThat(get("/api/usage?by=model").path("rows").findValuesAsText("inputTokens"))
                .containsExactly("300", "7");
        assertThat(((ObjectNode) get(thread)).<JsonNode>without(List.of("provenance", "rewrites", "owner", "labels")))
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
        Wait.until(() -> request("/metrics").body().contains("turnlog_threads"));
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
        Script busy = Script.legacy(2).start().user("go");
        IntStream.range(0, 300).forEach(i -> busy.tool("c" + i, "invoice"));
        Saved.of(rollout, "x").write(pipeline.snapshots);
        publish(busy);
        assertThat(get("/api/search?q=invoice").findValuesAsText("title")).containsExactlyInAnyOrder("go", "Saved");
    }

    @Test
    void theCacheResumesAndRebuildsItself() throws Exception {
        publish(rollout.turns("a"));
        for (String deleted : List.of("nothing", "v4/text-index", "v4/threads", "")) {
            server.close();
            cache.close();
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
                .hasMessageContaining("needs tokens");
    }

    @Test
    void theOpenApiFileHasExactlyTheRoutes() throws Exception {
        var routes = new TreeSet<>(server.paths());
        routes.removeAll(List.of("/", "/viewer/{file}", "/openapi.json"));
        // Only a gateway has these.
        routes.addAll(List.of(Protocol.RECORDS_PATH, Protocol.ARCHIVE_PATH));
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

    @Test
    void aFaultOfTheServersIsLoggedAndNotBlamedOnTheClient() throws Exception {
        publish(rollout.turns("a"));
        String messages = "/api/threads/" + rollout.id + "/messages?";
        for (String query : List.of("before=1.2.A", "before=x", "limit=0", "view=%00")) {
            assertThat(request(messages + query).statusCode()).as(query).isEqualTo(400);
        }
        var metrics = new Metrics().check(() -> {
            throw new IllegalArgumentException("a detail of the code");
        });
        try (var logged = new Logged("dev.turnlog.server");
                var faulty = new WebServer(
                        new Access(InetAddress.getLoopbackAddress(), 0, null, Set.of()),
                        null,
                        metrics,
                        Prices.listed())) {
            HttpResponse<String> answer = http.send(
                    HttpRequest.newBuilder(URI.create(faulty.url() + "/healthz"))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            assertThat(answer.statusCode()).isEqualTo(500);
            assertThat(answer.body()).doesNotContain("a detail");
            assertThat(logged.records)
                    .singleElement()
                    .satisfies(record -> assertThat(record.getThrown()).hasMessage("a detail of the code"));
        }
    }
}
