package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Agent;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The agents' tools, over HTTP. */
@Tag("broker")
class ToolsTest extends Served {
    private String caller;

    private String text(String tool, String arguments, Object... values) throws Exception {
        String text =
                Agent.textOf(Script.JSON.readTree(callTool(TOKEN, "/mcp", tool, arguments.formatted(values), caller)
                        .body()));
        assertThat(text).hasSizeLessThan(20_000);
        return text;
    }

    private JsonNode ask(String tool, String arguments, Object... values) throws Exception {
        String text = text(tool, arguments, values);
        assertThat(text).startsWith("{\"notice\":\"This is a record of past conversations.");
        return Script.JSON.readTree(text);
    }

    /** The arguments that name the same part as a hit or a patch does. */
    private static String place(JsonNode thread, JsonNode part) {
        return "'thread':'%s','message':'%s','part':'%s','view':'%s'"
                .formatted(
                        thread.path("thread").asText(),
                        part.path("message").asText(),
                        part.path("part").asText(),
                        part.path("view").asText("canonical"));
    }

    private static List<String> steps(JsonNode page) {
        return page.path("messages")
                .valueStream()
                .flatMap(message -> message.path("parts")
                        .valueStream()
                        .map(part -> message.path("message").asText() + " "
                                + part.path("part").asText()))
                .toList();
    }

    @Test
    void aHitLeadsToItsSurroundingsAndToItsWholeOutput() throws Exception {
        String output = "😀 line\n".repeat(6000) + "needle";
        rollout.start().user("Find it");
        IntStream.range(0, 200).forEach(i -> rollout.tool("c" + i, i == 120 ? output : "output " + i));
        publish(rollout.say("Found").complete());

        JsonNode hit = ask("search", "{'query':'needle'}").at("/hits/0");
        assertThat(hit.path("offset").asInt()).isEqualTo(output.indexOf("needle"));
        JsonNode around = ask("read_thread", "{%s}", place(hit, hit));
        assertThat(around.findValuesAsText("output"))
                .startsWith("output 117", "output 118", "output 119")
                .contains("output 121");
        assertThat(around.findValue("output_chars").asInt()).isEqualTo(output.length());

        var whole = new StringBuilder();
        for (int offset = 0; offset >= 0; ) {
            JsonNode slice = ask("read_call", "{%s,'offset':%d}", place(hit, hit), offset);
            whole.append(slice.path("output").asText());
            offset = slice.path("next").asInt(-1);
        }
        assertThat(whole.toString()).isEqualTo(output);
    }

    @Test
    void pagesInEitherDirectionGiveEveryPartOnce() throws Exception {
        var random = new Random(17);
        int parts = 0;
        for (int turn = 0; turn < 12; turn++) {
            rollout.start().user("ask ".repeat(1 + random.nextInt(900))).think("hidden");
            int calls = turn == 5 ? 130 : random.nextInt(9);
            IntStream.range(0, calls).forEach(i -> rollout.tool("c" + i, "out ".repeat(random.nextInt(300))));
            rollout.script("s")
                    .completed(Script.json("{'type':'Extension','kind':'web.search','id':'exec-2','query':'q'}"))
                    .say("Done")
                    .complete();
            parts += calls + 4;
        }
        publish(rollout);

        var read = new HashMap<String, List<String>>();
        for (String direction : List.of("later", "earlier")) {
            var all = new ArrayList<String>();
            for (String cursor = direction.equals("later") ? "first" : "last"; cursor != null; ) {
                JsonNode page = ask("read_thread", "{'thread':'%s','page':'%s'}", rollout.id, cursor);
                all.addAll(direction.equals("later") ? all.size() : 0, steps(page));
                cursor = page.path(direction).asText(null);
            }
            read.put(direction, all);
        }
        assertThat(read.get("later")).hasSize(parts).doesNotHaveDuplicates().isEqualTo(read.get("earlier"));
    }

    @Test
    void theCallersThreadIsLeftOutUnlessItIsAskedFor() throws Exception {
        Script own = Script.legacy(2).start().user("round the invoice").patch("p", "src/invoice.js");
        publish(
                rollout.start()
                        .user("the invoice is off")
                        .patch("p", "src/invoice.js")
                        .say("Mended")
                        .complete(),
                own);
        caller = own.id;

        for (String[] call : new String[][] {
            {"search", "'query':'invoice',"}, {"list_threads", ""}, {"file_history", "'path':'invoice.js',"}
        }) {
            assertThat(ask(call[0], "{%s'limit':25}", call[1]).findValuesAsText("thread"))
                    .containsOnly(rollout.id);
            assertThat(ask(call[0], "{%s'include_own':true}", call[1]).findValuesAsText("thread"))
                    .containsOnly(rollout.id, own.id);
        }
        assertThat(ask("search", "{'query':'invoice'}").path("total").asInt()).isEqualTo(2);
        assertThat(ask("search", "{'query':'invoice','thread':'%s'}", own.id).findValuesAsText("thread"))
                .containsOnly(own.id);
    }

    @Test
    void aFilesHistoryLeadsToItsPatchesAlsoBehindASnapshot() throws Exception {
        rollout.start()
                .user("First")
                .patch("p1", "src/invoice.js")
                .say("One")
                .complete()
                .start()
                .user("Second")
                .patch("p2", "src/other.js")
                .patch("p3", "src/invoice.js")
                .say("Two")
                .complete();
        Saved.of(rollout, "First", "One", "Second", "Two").write(pipeline.snapshots);
        publish(rollout);

        JsonNode newest = ask("file_history", "{'path':'src/invoice.js','limit':1}");
        JsonNode turn = newest.at("/turns/0");
        assertThat(turn.path("prompt").asText()).isEqualTo("Second");
        assertThat(ask("read_call", "{%s,'field':'input'}", place(turn, turn.at("/patches/0")))
                        .path("input")
                        .asText())
                .contains("Update File: src/invoice.js");
        JsonNode rest = ask(
                "file_history",
                "{'path':'src/invoice.js','after':'%s'}",
                newest.path("next").asText());
        assertThat(rest.findValuesAsText("prompt")).containsExactly("First");
        assertThat(rest.has("next")).isFalse();
    }

    @Test
    void aWrongArgumentIsAToolErrorThatNamesIt() throws Exception {
        publish(rollout.turns("a"), Script.legacy(2).turns("b"));
        String message = "'thread':'%1$s','message':'native:%1$s:t1'".formatted(rollout.id);

        for (String wrong : List.of(
                "query search {}",
                "query search {'query':7}",
                "limit search {'query':'a','limit':26}",
                "statuss search {'query':'a','statuss':'running'}",
                "role search {'query':'a','role':'robot'}",
                "from search {'query':'a','from':'yesterday'}",
                "thread search {'query':'a','thread':'nobody'}",
                "after list_threads {'after':'x'}",
                "after file_history {'path':'a','after':'!'}",
                "thread read_thread {'thread':'0'}",
                "page read_thread {'thread':'" + rollout.id + "','page':'2'}",
                "message read_thread {'thread':'" + rollout.id + "','message':'gone'}",
                "part read_call {" + message + ",'part':'9'}",
                "part read_call {" + message + ",'part':'-1'}",
                "offset read_call {" + message + ",'part':'0','offset':99}")) {
            String[] words = wrong.split(" ");
            assertThat(text(words[1], words[2])).as(wrong).startsWith("error: ").contains(words[0]);
        }
    }

    @Test
    void aBadRequestGetsAnErrorOfTheProtocolAndNoStackTrace() throws Exception {
        publish(rollout.turns("a"));
        String list = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}";
        String both = "application/json, text/event-stream";
        assertThat(post(list, both, "2025-06-18").statusCode()).isEqualTo(200);
        for (HttpResponse<String> refused : List.of(
                post("{\"jsonrpc\":", both, "2025-06-18"),
                post("[1]", both, "2025-06-18"),
                post(list, "text/html", "2025-06-18"),
                post(list, both, "1999-01-01"))) {
            assertThat(refused.statusCode()).as(refused.body()).isEqualTo(400);
            assertThat(Script.json(refused.body()).at("/error/code").asInt()).isNegative();
            assertThat(refused.body()).doesNotContain("stackTrace", "java").hasSizeLessThan(300);
        }
    }

    private HttpResponse<String> post(String body, String accept, String version) throws Exception {
        return http.send(
                HttpRequest.newBuilder(URI.create(server.url() + "/mcp"))
                        .headers(
                                "Authorization",
                                "Bearer " + TOKEN,
                                "Content-Type",
                                "application/json",
                                "Accept",
                                accept,
                                "MCP-Protocol-Version",
                                version)
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void callsAndUsageAreListedAndNullMeansNotGiven() throws Exception {
        publish(rollout.start()
                .line("turn_context", "{'model':'gpt-5.5'}")
                .user("Ship it")
                .call("a", "{\"cmd\":\"git push\"}")
                .result("a", "Exit code: 1\nOutput:\nno")
                .call("b", "{\"cmd\":\"git commit\"}")
                .result("b", "Exit code: 0\nOutput:\n[main 3f9c2ab] One")
                .tokens(1000)
                .complete());
        JsonNode failed = ask("list_calls", "{'command':'^git','call_status':'failed','limit':null,'kind':null}")
                .path("calls");
        assertThat(failed.findValuesAsText("command")).containsExactly("git push");
        assertThat(ask("read_call", "{%s}", place(failed.get(0), failed.get(0)))
                        .path("output")
                        .asText())
                .endsWith("no");
        assertThat(ask("list_calls", "{'commit':'3f9c'}").at("/calls/0/prompt").asText())
                .isEqualTo("Ship it");
        JsonNode usage = ask("usage", "{'by':'model'}");
        assertThat(usage.at("/groups/0/key").asText()).isEqualTo("gpt-5.5");
        assertThat(usage.at("/total/estimatedCostUsd"))
                .isEqualTo(get("/api/usage").at("/total/estimatedCostUsd"));
        assertThat(usage.at("/total/inputTokens").asInt()).isEqualTo(1000);
    }

    @Test
    void usageFindsAThreadByAModelThatItHasLeft() throws Exception {
        for (String model : List.of("early", "late")) {
            rollout.start()
                    .line("turn_context", "{'model':'" + model + "'}")
                    .user("Go on")
                    .tokens(1000)
                    .complete();
        }
        publish(rollout);

        assertThat(ask("usage", "{'by':'model','model':'early'}").path("groups").findValuesAsText("key"))
                .containsExactlyInAnyOrder("early", "late");
    }
}
