package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Frames keep their order, so where one is expected next, nothing else has been sent before it. */
@Tag("broker")
class ScopedSocketTest extends Scoped {
    private final Script hidden = workingIn("/secret", 11);

    private Client watching(String token) throws InterruptedException {
        var client = new Client(server.url());
        assertThat(client.ask("{'type':'auth','token':'%s'}".formatted(token))
                        .path("success")
                        .asBoolean())
                .isTrue();
        assertThat(summary(client.ask("{'type':'watch_threads'}"))).isEqualTo("threads_changed");
        return client;
    }

    private static JsonNode load(Client client, String sessionId) throws InterruptedException {
        return client.ask("{'type':'load_session','sessionId':'%s'}".formatted(sessionId));
    }

    private static String summary(JsonNode frame) {
        return (frame.path("type").asText() + " " + frame.path("code").asText()
                        + frame.path("threadId").asText())
                .strip();
    }

    /** The frames up to the first with this summary. One change of a file may come as several. */
    private static List<JsonNode> through(Client client, String last) throws InterruptedException {
        var frames = new ArrayList<JsonNode>();
        do {
            frames.add(client.next());
        } while (!summary(frames.get(frames.size() - 1)).equals(last));
        return frames;
    }

    @Test
    void aThreadOutsideTheScopeCausesNoFrameUntilItMovesInAndIsRemovedWhenItMovesOut() throws Exception {
        Saved.of(hidden, "early", "EARLY").write(pipeline.snapshots);
        publish(hidden.turns("early"));
        Client client = watching(TEAM);
        assertThat(summary(load(client, hidden.id))).isEqualTo("error not_found");
        assertThat(summary(load(client, "web-1"))).isEqualTo("error not_found");

        // More messages than an update holds, which would have a subscriber told to load again.
        IntStream.range(0, 260).forEach(i -> hidden.turns("p" + i));
        publish(hidden, workingIn("/secret", 12).turns("b"));
        hidden.rollBack(260);
        publish(hidden);
        publish(rollout);
        assertThat(summary(client.next())).isEqualTo("thread_update " + rollout.id);

        publish(hidden.line("turn_context", "{'cwd':'/work/app'}"));
        List<JsonNode> entered = through(client, "thread_update " + hidden.id);
        assertThat(entered)
                .filteredOn(frame -> summary(frame).equals("resume_session_result"))
                .flatMap(this::texts)
                .containsExactly("early", "EARLY");

        publish(hidden.line("turn_context", "{'cwd':'/secret'}").start().user("late"));
        List<JsonNode> left = through(client, "thread_removed " + hidden.id);
        assertThat(left).map(ScopedSocketTest::summary).contains("error not_found");
        assertThat(left.toString()).doesNotContain("late\"", "/secret");
        assertThat(requestAs(TEAM, "/api/search?q=early").body()).doesNotContain(hidden.id);

        publish(hidden.turns("later"));
        publish(rollout.turns("a"));
        assertThat(summary(client.next())).isEqualTo("thread_update " + rollout.id);
    }

    @Test
    void aChangeOfTheFileReachesAnOpenSocket() throws Exception {
        publish(rollout.turns("a"), hidden.turns("b"));
        Client bystander = watching(TOKEN);
        Client client = watching(TEAM);
        assertThat(texts(load(client, rollout.id))).containsExactly("a", "A");

        giveTeam("{'folders':['/secret']}");
        assertThat(List.of(client.next(), client.next()))
                .map(ScopedSocketTest::summary)
                .containsExactly("error not_found", "threads_changed");
        publish(rollout.turns("unseen"));
        assertThat(summary(bystander.next())).isEqualTo("thread_update " + rollout.id);
        assertThat(texts(load(client, hidden.id))).containsExactly("b", "B");
        assertThat(summary(load(client, rollout.id))).isEqualTo("error not_found");

        giveTeam("'all'");
        assertThat(texts(client.next())).containsExactly("a", "A", "unseen", "UNSEEN");
        assertThat(summary(client.next())).isEqualTo("threads_changed");

        JsonNode refusal = Script.json("{'type':'auth_result','success':false}");
        assertThat(new Client(server.url()).ask("{'type':'auth','token':'%s'}".formatted(MONITOR)))
                .isEqualTo(refusal);
        Files.writeString(tokenFile(), TOKEN);
        assertThat(client.next()).isEqualTo(refusal);
        Wait.until(client.socket::isInputClosed);
        assertThat(bystander.socket.isInputClosed()).isFalse();
    }

    @Test
    void aSecondTokenOnASocketReplacesTheFirst() throws Exception {
        publish(hidden.turns("b"));
        Client client = watching(TOKEN);
        assertThat(texts(load(client, hidden.id))).containsExactly("b", "B");
        client.ask("{'type':'auth','token':'%s'}".formatted(TEAM));
        assertThat(List.of(client.next(), client.next()))
                .map(ScopedSocketTest::summary)
                .containsExactly("error not_found", "threads_changed");
        publish(hidden.turns("c"));
        publish(rollout);
        assertThat(summary(client.next())).isEqualTo("thread_update " + rollout.id);
    }
}
