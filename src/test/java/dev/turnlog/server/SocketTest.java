package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Wait;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class SocketTest extends Served {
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
    void aSessionIsFollowedToTheThreadThatGetsItsId() throws Exception {
        publish(rollout.turns("a"));
        var client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TOKEN));
        assertThat(client.ask("{'type':'load_session','sessionId':'web-1'}")
                        .path("code")
                        .asText())
                .isEqualTo("not_found");
        Saved.of(rollout, "a", "Saved").write(pipeline.snapshots);
        publish();
        assertThat(texts(client.next())).containsExactly("a", "Saved");
    }
}
