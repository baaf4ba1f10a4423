package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Script;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The frames that cc-web's own page sends, in its order, and what it needs in return. */
@Tag("broker")
class CcWebPageTest extends Served {
    private static JsonNode next(Client page, String type) throws InterruptedException {
        JsonNode frame = page.next();
        while (!frame.path("type").asText().equals(type)) {
            assertThat(frame.path("type").asText()).isEqualTo("session_list");
            frame = page.next();
        }
        return frame;
    }

    private static void send(Client page, String frame) {
        page.socket.sendText(Script.json(frame).toString(), true).join();
    }

    /** The texts that the page has once a session has come whole. */
    private static List<String> session(Client page) throws InterruptedException {
        JsonNode frame = next(page, "session_info");
        var texts = new ArrayList<>(frame.findValuesAsText("content"));
        while (frame.path("remaining").asInt() > 0) {
            frame = next(page, "session_history_chunk");
            texts.addAll(0, frame.findValuesAsText("content"));
        }
        return texts;
    }

    private Client signedIn(String token) throws InterruptedException {
        var page = new Client(server.url());
        assertThat(page.ask("{'type':'auth','password':'%s'}".formatted(token))
                        .path("token")
                        .asText())
                .isEqualTo(token);
        assertThat(page.ask("{'type':'get_codex_config'}").path("type").asText())
                .isEqualTo("codex_config");
        return page;
    }

    @Test
    void itListsItsScopeOpensAThreadAndSeesItGrow() throws Exception {
        String token = Hashes.uuid("limited");
        Files.writeString(
                tokenFile(),
                Script.json("{'a':{'token':'%s','scope':{'folders':['/work']}}}".formatted(token))
                        .toString());
        var texts = new ArrayList<String>();
        IntStream.range(0, 20).forEach(i -> {
            rollout.turns("p" + i);
            texts.addAll(List.of("p" + i, "P" + i));
        });
        Script running = Script.legacy(2).start().user("running");
        publish(rollout, running, new Script(Script.id(3), false, "{'cwd':'/secret'}").turns("outside"));

        Client page = signedIn(token);
        JsonNode sessions = page.next().path("sessions");
        assertThat(sessions.findValuesAsText("id")).containsExactly(rollout.id, running.id);
        assertThat(sessions.get(1))
                .isEqualTo(Script.json(
                        "{'id':'%s','title':'running','updated':'%s','hasUnread':false,'agent':'codex','isRunning':true}"
                                .formatted(running.id, running.now)));

        send(page, "{'type':'load_session','sessionId':'%s'}".formatted(rollout.id));
        assertThat(session(page)).isEqualTo(texts);
        publish(rollout.turns("more"));
        texts.addAll(List.of("more", "MORE"));
        assertThat(session(page)).isEqualTo(texts);

        send(page, "{'type':'detach_view'}");
        send(page, "{'type':'get_notify_config'}");
        send(page, "{'type':'message','text':'do it'}");
        JsonNode refusal = page.next();
        while (!refusal.has("code")) {
            refusal = page.next();
        }
        assertThat(refusal.path("message").asText()).isEqualTo("This history is read-only.");
        publish(rollout.turns("unseen"), Script.legacy(4).turns("new"));
        for (JsonNode frame = page.next(); !frame.toString().contains(Script.id(4)); frame = page.next()) {
            assertThat(frame.path("type").asText()).isEqualTo("session_list");
        }
    }

    @Test
    void anAnswerCannotPutMarkupIntoThePage() throws Exception {
        List<String> answers = List.of(
                "<img src=x onerror=alert(1)>",
                "[a](javascript:alert(1))\n\n![b](https://example.com/b)",
                "```a\"onclick=\"alert(1)\nx\n```");
        answers.forEach(answer -> rollout.turn("<b>typed</b>", answer));
        publish(rollout.turn("plain", "**Bold**\n\n```sh\necho \"a\"\n```"));

        Client page = signedIn(TOKEN);
        send(page, "{'type':'load_session','sessionId':'%s'}".formatted(rollout.id));
        List<String> texts = session(page);

        assertThat(texts).startsWith("<b>typed</b>").endsWith("**Bold**\n\n```sh\necho \"a\"\n```");
        assertThat(List.of(texts.get(1), texts.get(3), texts.get(5)))
                .allSatisfy(text ->
                        assertThat(text).startsWith("<div>").doesNotContain("\n", "<img", "javascript", "\"onclick"));
    }
}
