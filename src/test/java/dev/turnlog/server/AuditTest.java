package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.records.AuditRecord;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Issuer;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class AuditTest extends Scoped {
    private static final String TEXT = "confidential";

    /** For each route, the requests that show text. A route that is in neither list fails the test. */
    private static final Map<String, List<String>> WITH_TEXT = Map.ofEntries(
            Map.entry("/api/threads", List.of("")),
            Map.entry("/api/threads/{id}", List.of("")),
            Map.entry("/api/threads/{id}/messages", List.of("")),
            Map.entry("/api/threads/{id}/outline", List.of("")),
            Map.entry("/api/threads/{id}/payload", List.of("?message=native:{id}:t1&part=0&field=output")),
            Map.entry("/api/threads/{id}/images/{sha256}", List.of("")),
            Map.entry("/api/turns", List.of("")),
            Map.entry("/api/calls", List.of("")),
            Map.entry("/api/search", List.of("?q=" + TEXT)),
            Map.entry("/api/usage", List.of("?by=thread")),
            Map.entry(
                    "/mcp",
                    List.of(
                            " search {'query':'confidential'}",
                            " list_threads {}",
                            " read_thread {'thread':'{id}'}",
                            " list_calls {}",
                            " usage {'by':'thread'}",
                            " read_call {'thread':'{id}','message':'native:{id}:t1','part':'0'}",
                            " file_history {'path':'confidential.txt'}")));

    private static final List<String> WITHOUT_TEXT =
            List.of("/api/facets", "/api/status", "/api/progress", "/metrics", "/healthz", "/readyz");

    @BeforeEach
    void publishText() {
        String image = Base64.getEncoder().encodeToString(TEXT.getBytes(UTF_8));
        publish(rollout.start()
                .event("{'type':'user_message','message':'%s','images':['data:image/png;base64,%s']}"
                        .formatted(TEXT, image))
                .tool("c", TEXT)
                .patch("p", TEXT + ".txt")
                .tokens(5)
                .complete());
    }

    private List<AuditRecord> audit() {
        var records = new ArrayList<AuditRecord>();
        assertThat(AuditLog.read(pipeline.cluster, record -> true, records::add))
                .isZero();
        return records;
    }

    /** Each request has a name of its own, so that no earlier record can stand for it. */
    private HttpResponse<String> askAs(String name, String request) throws Exception {
        Files.writeString(
                tokenFile(),
                Script.json("{'%s':{'token':'%s','scope':'all'}}".formatted(name, TOKEN))
                        .toString());
        String[] words = request.replace("{id}", rollout.id)
                .replace("{sha256}", Hashes.sha256(TEXT.getBytes(UTF_8)))
                .split(" ", -1);
        return words.length == 1 ? request(words[0]) : callTool(TOKEN, words[0], words[1], words[2], null);
    }

    @Test
    void everyRouteThatShowsTextHasRecordedItAndNoRecordHasText() throws Exception {
        assertThat(get("/openapi.json").path("paths").fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(Stream.of(
                                WITH_TEXT.keySet(), WITHOUT_TEXT, List.of(Protocol.RECORDS_PATH, Protocol.ARCHIVE_PATH))
                        .flatMap(Collection::stream)
                        .toList());
        assertThat(WITH_TEXT.get("/mcp"))
                .hasSameSizeAs(Script.JSON
                        .readTree(Path.of("src/main/resources/dev/turnlog/mcp/tools.json")
                                .toFile())
                        .path("tools"));
        int asked = 0;
        for (String route : WITH_TEXT.keySet()) {
            for (String query : WITH_TEXT.get(route)) {
                String name = "reader" + asked++;
                assertThat(askAs(name, route + query).body()).as(route + query).contains(TEXT);
                assertThat(audit())
                        .as(route + query)
                        .filteredOn(record -> name.equals(record.who()))
                        .isNotEmpty()
                        .extracting(AuditRecord::route, AuditRecord::threads, AuditRecord::address)
                        .containsOnly(tuple(route, List.of(rollout.id), "127.0.0.1"));
            }
        }
        for (String route : WITHOUT_TEXT) {
            assertThat(askAs("other", route).body()).as(route).doesNotContain(TEXT);
        }
        assertThat(audit().toString()).doesNotContain(TEXT, "other", TOKEN);
    }

    @Test
    void eachReadAndSearchIsARecordAndAListThatIsAskedAgainIsNone() throws Exception {
        for (String path : List.of(
                "/api/threads",
                "/api/threads/" + rollout.id + "/messages",
                "/api/search?q=absent",
                "/api/threads/none")) {
            requestAs(TEAM, path);
            requestAs(TEAM, path);
        }
        assertThat(audit())
                .extracting(record -> record.who() + " " + record.kind() + " "
                        + record.threads().size())
                .containsExactly("team LIST 1", "team READ 1", "team READ 1", "team SEARCH 0", "team SEARCH 0");
    }

    @Test
    void aSocketIsOneRecordForEachThreadAndEndsWithItsToken() throws Exception {
        try (var issuer = new Issuer()) {
            Files.writeString(
                    tokenFile(),
                    Script.json("{'staff':{'issuer':'%s','audience':'turnlog','scope':'all'}}".formatted(issuer.url))
                            .toString());
            issuer.lifeSeconds = 12;
            var client = new Client(server.url());
            assertThat(client.ask("{'type':'auth','token':'%s'}".formatted(issuer.token(issuer.person)))
                            .path("success")
                            .asBoolean())
                    .isTrue();
            for (int i = 0; i < 3; i++) {
                assertThat(client.ask("{'type':'load_session','sessionId':'%s'}".formatted(rollout.id))
                                .toString())
                        .contains(TEXT);
            }
            assertThat(client.next()).isEqualTo(Script.json("{'type':'auth_result','success':false}"));
            Wait.untilAsserted(() -> assertThat(audit())
                    .extracting(AuditRecord::who, AuditRecord::token, AuditRecord::kind, AuditRecord::route)
                    .containsExactly(
                            tuple("kim@example.com", "staff", AuditRecord.Kind.READ, "/ws"),
                            tuple("kim@example.com", "staff", AuditRecord.Kind.REFUSED, "/ws")));
        }
    }

    @Test
    void everyRefusalIsRecordedOrCountedAndSoIsAnErasure() throws Exception {
        assertThat(requestAs(MONITOR, "/api/threads").statusCode()).isEqualTo(403);
        for (int i = 0; i < 100; i++) {
            assertThat(requestAs("wrong", "/api/threads").statusCode()).isEqualTo(401);
        }
        new Erasing(pipeline).run(Erasure.of(rollout.id, Erasure.Reason.NAMED));
        Thread.sleep(1100);
        requestAs("wrong", "/api/threads");
        Wait.untilAsserted(() -> assertThat(audit().stream()
                        .filter(record -> record.kind() == AuditRecord.Kind.REFUSED)
                        .mapToLong(record -> 1 + record.unrecorded())
                        .sum())
                .isEqualTo(102));
        assertThat(audit())
                .extracting(AuditRecord::who, AuditRecord::kind, AuditRecord::threads)
                .contains(
                        tuple("prometheus", AuditRecord.Kind.REFUSED, List.of()),
                        tuple(System.getProperty("user.name"), AuditRecord.Kind.ERASURE, List.of(rollout.id)));
    }

    @Test
    void aReadThatCannotBeRecordedIsRefused() throws Exception {
        Brokers.configure(pipeline.cluster, pipeline.cluster.name(Topic.AUDIT), Map.of("max.message.bytes", "10"));
        String path = "/api/threads/" + rollout.id + "/messages";
        Wait.until(() -> request(path).statusCode() == 503);
        for (String route : WITH_TEXT.keySet()) {
            for (String query : WITH_TEXT.get(route)) {
                assertThat(askAs("reader", route + query).body())
                        .as(route + query)
                        .contains("audit topic")
                        .doesNotContain(TEXT);
            }
        }
        Brokers.configure(pipeline.cluster, pipeline.cluster.name(Topic.AUDIT), Map.of("max.message.bytes", "1048588"));
        Wait.until(() -> request(path).statusCode() == 200);
    }
}
