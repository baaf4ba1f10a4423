package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the server gives the viewer beyond the released routes and frames. */
@Tag("broker")
class OutlineTest extends Served {
    private Client subscribed(String view) throws InterruptedException {
        var client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TOKEN));
        client.ask("{'type':'load_session','sessionId':'%s','view':'%s','html':true,'limit':12}"
                .formatted(rollout.id, view));
        return client;
    }

    private String window(Client client, String fields) throws InterruptedException {
        JsonNode frame = client.ask("{'type':'load_window','sessionId':'%s',%s}".formatted(rollout.id, fields));
        return frame.path("found").asText()
                + (frame.path("atStart").asBoolean() ? " |" : " ")
                + String.join(" ", texts(frame))
                + (frame.path("atEnd").asBoolean() ? "|" : "");
    }

    @Test
    void aWindowIsAroundAMessageOrATurnInEitherView() throws Exception {
        rollout.turns("a")
                .start()
                .user("b", "typed-b")
                .say("B")
                .complete()
                .start()
                .user("c", "typed-c")
                .say("C")
                .complete();
        rollout.start().event("{'type':'error','message':'at once'}").turns("d", "e");
        Saved.of(rollout, "b", "B", "d", "D", "e", "E").write(pipeline.snapshots);
        publish(rollout);

        Client canonical = subscribed("canonical");
        assertThat(window(canonical, "'message':'typed-b','before':1,'after':2"))
                .isEqualTo("exact A b B d");
        assertThat(window(canonical, "'message':'typed-c'")).isEqualTo("near d");
        assertThat(window(canonical, "'message':'never','after':5"))
                .startsWith("none")
                .doesNotContain("a");
        assertThat(window(canonical, "'turn':'t1','before':5")).isEqualTo("exact |a");
        assertThat(window(canonical, "'before':1")).isEqualTo("exact e E|");
        Client original = subscribed("native");
        assertThat(window(original, "'message':'typed-c','after':1000000")).isEqualTo("exact c C d D e E|");
        assertThat(window(original, "'turn':'t4'")).isEqualTo("near d");
        assertThat(window(original, "'turn':'t99'")).startsWith("none");
    }

    @Test
    void aTurnIsPricedAsItWasBilledAndNamesItsFilesAndFailures() throws Exception {
        rollout.line("turn_context", "{'model':'gpt-5'}");
        IntStream.range(0, 9).forEach(i -> rollout.turns("a"));
        rollout.now = rollout.now.plusSeconds(3600);
        rollout.event(
                        "{'type':'thread_settings_applied','thread_settings':{'model':'gpt-5','service_tier':'priority'}}")
                .start()
                .user("b")
                .patch("p", "b.txt")
                .tool("bad", "Exit code: 2\nOutput:\n")
                .tokens(200_000)
                .complete();
        rollout.now = rollout.now.plusSeconds(3600);
        rollout.line("turn_context", "{'model':'unheard-of'}").turns("c");
        publish(rollout);
        String outline = "/api/threads/" + rollout.id + "/outline";

        assertThat(get(outline + "?turn=t1").findValuesAsText("turnId")).containsExactly("t1");
        JsonNode turn = get(outline + "?turn=t10").at("/turns/0");
        assertThat(turn.at("/files").toString()).isEqualTo("[\"/work/app/b.txt\"]");
        assertThat(turn.at("/failedCalls").findValuesAsText("callId")).containsExactly("bad");
        assertThat(turn.path("estimatedCostUsd").asDouble()).isEqualTo(2 * 0.3375);
        assertThat(get(outline + "?turn=t11").at("/turns/0/estimatedCostUsd").isNull())
                .isTrue();
        assertThat(get(outline).path("turns")).hasSize(11);
        assertThat(request(outline + "?trun=t1").statusCode()).isEqualTo(400);
    }

    @Test
    void severalStatusesChooseThreadsAndTheTotalCountsAllPages() throws Exception {
        publish(
                rollout.turns("a"),
                Script.legacy(2).start().user("b"),
                Script.legacy(3).start().user("c").abort("interrupted"));
        JsonNode page = get("/api/threads?status=running,interrupted&limit=1");
        assertThat(page.path("total").asInt()).isEqualTo(2);
        assertThat(page.path("threads")).hasSize(1);
        assertThat(get("/api/threads?status=running,completed").findValuesAsText("threadId"))
                .containsExactlyInAnyOrder(rollout.id, Script.id(2));
        assertThat(request("/api/threads?status=running,runing").statusCode()).isEqualTo(400);
    }
}
