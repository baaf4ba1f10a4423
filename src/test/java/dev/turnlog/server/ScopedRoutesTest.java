package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.records.StatusRecord.ThreadTrouble;
import dev.turnlog.records.StatusRecord.TroubleKind;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class ScopedRoutesTest extends Scoped {
    private static final String IMAGE = Hashes.sha256("<svg/>".getBytes(UTF_8));
    private static final List<String> HIDDEN =
            IntStream.rangeClosed(11, 14).mapToObj(Script::id).toList();
    private static final List<String> ROWS =
            List.of("", "?limit=1", "?thread={id}", "?tool=shell", "?host=host-b", "?folder=/work", "?inherited=true");

    /** For each route, the requests that would show a hidden thread. A route that is not here fails the test. */
    private static final Map<String, List<String>> QUERIES = Map.ofEntries(
            Map.entry(
                    "/api/threads",
                    List.of(
                            "",
                            "?limit=1",
                            "?limit=2",
                            "?host=host-b",
                            "?folder=/",
                            "?kind=user",
                            "?before=9999999999999_{id}")),
            Map.entry("/api/threads/{id}", List.of("", "?view=native", "?view=wrong")),
            Map.entry("/api/threads/{id}/messages", List.of("", "?view=native&notes=true", "?before=wrong")),
            Map.entry(
                    "/api/threads/{id}/payload",
                    List.of("?message=native:{id}:t1&part=0&field=output", "?part=0&field=input")),
            Map.entry("/api/threads/{id}/images/{sha256}", List.of("")),
            Map.entry("/api/threads/{id}/outline", List.of("", "?turn=t1")),
            Map.entry("/api/turns", ROWS),
            Map.entry("/api/calls", ROWS),
            Map.entry(
                    "/api/search",
                    List.of(
                            "?q=secret",
                            "?q=alpha&limit=1",
                            "?q=alpha+beta",
                            "?q=",
                            "?q=*",
                            "?q={id}",
                            "?q=alpha&thread={id}",
                            "?q=alpha&model=secret-model",
                            "?q=alpha&sort=newest&limit=1")),
            Map.entry("/api/facets", List.of("", "?host=host-b", "?limit=1")),
            // A tool's name and its arguments.
            Map.entry(
                    "/mcp",
                    List.of(
                            " search {'query':'secret'}",
                            " search {'query':'alpha','thread':'{id}'}",
                            " list_threads {'limit':2}",
                            " read_thread {'thread':'{id}'}",
                            " read_call {'thread':'{id}','message':'native:{id}:t1','part':'0'}",
                            " file_history {'path':'secret.txt'}")),
            Map.entry("/api/usage", List.of("", "?by=thread", "?by=host,folder,model,repository", "?host=host-b")),
            Map.entry("/api/status", List.of("")),
            Map.entry("/api/progress", List.of("")),
            Map.entry("/metrics", List.of("")),
            Map.entry("/readyz", List.of("")),
            Map.entry("/healthz", List.of("")));

    private static final Set<String> PROBES = Set.of("/healthz", "/readyz");

    private record Answer(int status, Map<String, List<String>> headers, String body) {}

    private List<String> routes() throws Exception {
        var routes = new ArrayList<String>();
        get("/openapi.json").path("paths").fieldNames().forEachRemaining(routes::add);
        // GatewayTest holds what these give to each token.
        routes.removeAll(List.of(Protocol.RECORDS_PATH, Protocol.ARCHIVE_PATH));
        return routes;
    }

    private Map<String, Answer> answers(String token, String route) throws Exception {
        var answers = new TreeMap<String, Answer>();
        for (String query : requireNonNull(QUERIES.get(route))) {
            for (String id :
                    Stream.concat(HIDDEN.stream(), Stream.of(rollout.id)).toList()) {
                String path = (route + query).replace("{id}", id).replace("{sha256}", IMAGE);
                if (!answers.containsKey(path)) {
                    String[] words = path.split(" ");
                    HttpResponse<String> response = words.length == 1
                            ? requestAs(token, path)
                            : callTool(token, words[0], words[1], words[2], null);
                    var headers = new TreeMap<>(response.headers().map());
                    headers.keySet().removeIf("date"::equalsIgnoreCase);
                    answers.put(path, new Answer(response.statusCode(), headers, response.body()));
                }
            }
        }
        return answers;
    }

    private static Script withSecrets(Script script) {
        script.line("turn_context", "{'model':'secret-model'}")
                .start()
                .event("{'type':'user_message','message':'secret','images':['data:image/png;base64,PHN2Zy8+']}")
                .tool("c", "secret ".repeat(2000))
                .patch("p", "secret.txt")
                .tokens(7000)
                .complete();
        // These make one of the words that the team searches for a common one.
        IntStream.range(0, 5).forEach(i -> script.turns("alpha"));
        return script;
    }

    @Test
    void noRouteAnswersDifferentlyOnceThereAreThreadsOutsideTheScope() throws Exception {
        assertThat(QUERIES.keySet()).containsExactlyInAnyOrderElementsOf(routes());
        rollout.start()
                .user("alpha alpha alpha beta")
                .tool("c", "ours")
                .tokens(100)
                .complete();
        publish(rollout, workingIn("/work/app/src", 2).turn("alpha beta beta gamma", "Fine"));
        var teamBefore = new HashMap<String, Map<String, Answer>>();
        var allBefore = new HashMap<String, Map<String, Answer>>();
        for (String route : routes()) {
            teamBefore.put(route, answers(TEAM, route));
            allBefore.put(route, answers(TOKEN, route));
        }
        assertThat(getAs(TEAM, "/api/threads").findValuesAsText("threadId"))
                .containsExactlyInAnyOrder(rollout.id, Script.id(2));
        assertThat(getAs(TEAM, "/api/search?q=alpha+beta").findValuesAsText("threadId"))
                .containsExactly(rollout.id, Script.id(2));
        assertThat(getAs(TEAM, "/api/search?q=").path("hits")).isEmpty();
        for (String path :
                List.of("/api/turns", "/api/calls", "/api/usage", "/api/threads/" + rollout.id + "/messages")) {
            assertThat(getAs(TEAM, path)).isEqualTo(get(path));
        }

        Path otherHome = folder.resolve("other-home");
        withSecrets(new Script(Script.id(11), false, "{'parent_thread_id':'%s'}".formatted(rollout.id)))
                .write(otherHome);
        pipeline.backfill("host-b", Rules.folders(List.of(otherHome.toString()), List.of()));
        new Saved(Script.id(12)).add("user", "secret", "{}").write(pipeline.snapshots);
        publish(withSecrets(workingIn("/work/app-secret", 13)), withSecrets(workingIn("/work/app/../secret", 14)));

        for (String route : routes()) {
            assertThat(answers(TEAM, route)).as(route).isEqualTo(teamBefore.get(route));
            if (!PROBES.contains(route) && !route.equals("/api/progress")) {
                // Else the requests above would prove nothing.
                Wait.untilAsserted(() -> assertThat(answers(TOKEN, route).entrySet())
                        .as(route)
                        .anyMatch(now -> now.getValue().status() == 200
                                && !allBefore.get(route).entrySet().contains(now)));
            }
        }
    }

    @Test
    void eachKindOfTokenOpensOnlyItsRoutes() throws Exception {
        publish(rollout.turns("a"));
        try (var sender = new RecordSender(pipeline.cluster, false)) {
            sender.post(
                    Topic.STATUS,
                    ThreadTrouble.key("hidden-1"),
                    new ThreadTrouble("hidden-1", TroubleKind.QUARANTINED, "a rule failed", null));
            sender.flush();
        }
        for (String route : routes()) {
            String path = route.replaceAll("\\{\\w+}", rollout.id);
            boolean open = PROBES.contains(route);
            assertThat(requestAs("wrong", path).statusCode()).as(route).isEqualTo(open ? 200 : 401);
            assertThat(request(path, "Accept", "*/*").statusCode()).as(route).isEqualTo(open ? 200 : 401);
            assertThat(requestAs(MONITOR, path).statusCode())
                    .as(route)
                    .isEqualTo(open || route.equals("/metrics") ? 200 : 403);
            assertThat(requestAs(TEAM, path).statusCode() == 403)
                    .as(route)
                    .isEqualTo(route.matches("/metrics|/api/status"));
        }
        Wait.untilAsserted(() -> assertThat(request("/metrics").body()).contains("hidden-1"));
        assertThat(requestAs(MONITOR, "/metrics").body())
                .contains(
                        "\nturnlog_troubled_threads{kind=\"quarantined\"} 1.0\n", "\nturnlog_token_file_refused 0.0\n")
                .doesNotContain("hidden-1");

        Files.writeString(tokenFile(), "{");
        assertThat(requestAs(MONITOR, "/metrics").body()).contains("turnlog_token_file_refused 1.0");
        Files.writeString(tokenFile(), TOKEN);
        assertThat(requestAs(TEAM, "/api/threads").statusCode()).isEqualTo(401);
    }

    @Test
    void aLinkShowsOnlyIfItsThreadIsInTheScope() throws Exception {
        Script parent = new Script(Script.id(11), true, "{'cwd':'/secret'}")
                .turns("inherited")
                .raw("not JSON\n");
        Script fork = Script.continuing(Script.id(2), parent, "{'forked_from_id':'%s'}".formatted(parent.id))
                .turns("own");
        Script agent = new Script(Script.id(3), false, "{'parent_thread_id':'%s'}".formatted(parent.id)).turns("task");
        rollout.turns("a")
                .start()
                .item(
                        "user",
                        "<subagent_notification>{\"agent_id\":\"%s\",\"status\":{\"completed\":\"Done\"}}</subagent_notification>"
                                .formatted(parent.id))
                .complete();
        Saved.of(parent, "inherited").with("{'id':'web-secret'}").write(pipeline.snapshots);
        Saved.of(agent, "task", "TASK")
                .add(
                        "assistant",
                        "Reply",
                        "{'crossConversation':{'replyRequestId':'r','sourceSessionId':'web-secret','sourceTitle':'Secret plans','sourceCwd':'/secret'}}")
                .write(pipeline.snapshots);
        publish(parent, fork, agent, rollout);
        String[] links = {
            "\"forkedFrom\":\"" + parent.id,
            "\"parentThreadId\":\"" + parent.id,
            "\"origin\":{\"threadId\":\"" + parent.id,
            "rollout " + parent.id,
            "web-secret",
            "Secret plans"
        };
        List<Script> inside = List.of(fork, agent, rollout);

        assertThat(allThatTheTeamReads(inside))
                .contains("INHERITED", "Done", "Reply")
                .doesNotContain(parent.id)
                .doesNotContainIgnoringCase("secret");
        giveTeam("{'hosts':['host-a']}");
        assertThat(allThatTheTeamReads(inside)).contains(links);
    }

    private String allThatTheTeamReads(List<Script> threads) throws Exception {
        var all = new StringBuilder();
        for (String path : List.of(
                "/api/threads", "/api/turns?inherited=true", "/api/usage?by=thread", "/api/search?q=inherited")) {
            all.append(getAs(TEAM, path));
        }
        var client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TEAM));
        for (Script thread : threads) {
            for (String path : List.of("", "/outline", "/messages?notes=true", "/messages?view=native")) {
                all.append(getAs(TEAM, "/api/threads/" + thread.id + path));
            }
            all.append(client.ask("{'type':'load_session','sessionId':'%s'}".formatted(thread.id)));
        }
        return all.toString();
    }
}
