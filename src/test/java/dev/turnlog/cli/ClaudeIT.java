package dev.turnlog.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.support.Json;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Claude Code's threads through the commands. */
@Tag("broker")
class ClaudeIT {
    private final ClaudeScript session = new ClaudeScript(1);
    private Launcher turnlog;
    private Path home;

    @TempDir
    Path folder;

    @BeforeEach
    void aHomeInTheUsualPlace() {
        turnlog = new Launcher(folder).with("TURNLOG_DATA_DIR", folder.resolve("data"));
        home = folder.resolve(".claude");
    }

    private static void append(ClaudeScript script, Path file) throws IOException {
        byte[] all = script.bytes();
        Files.write(file, Arrays.copyOfRange(all, (int) Files.size(file), all.length), StandardOpenOption.APPEND);
    }

    @Test
    void aSessionIsMaskedFoundRestoredAndErasedWithItsSubAgents() throws IOException {
        Secrets.Secret secret = Secrets.of("github-token", 1);
        session.user("Use " + secret.text())
                .raw(Json.object()
                        .put("type", "api-request-blob")
                        .set("message", Json.object().put("content", "Use " + secret.text())))
                .bash("c", "git commit -m quokka")
                .result("c", "[main 3f9c2ab] quokka")
                .say("Done", "end_turn")
                .write(home);
        var agent = new ClaudeScript(2);
        agent.always = "{'sessionId':'%s','agentId':'a1','isSidechain':true}".formatted(session.id);
        Script.write(
                home.resolve("projects/-work-app/" + session.id + "/subagents/agent-a1.jsonl"),
                agent.turn("Count", "Two").bytes());
        Script.legacy(1).turns("a").write(folder.resolve(".codex"));
        turnlog.ok("backfill");

        assertThat(turnlog.ok("threads", "--agent", "claude").out())
                .contains(session.id + ":a1", "└ Count")
                .hasLineCount(3);
        assertThat(turnlog.ok("usage", "--by", "agent", "--csv").out()).contains("\"claude\",3309,3000,30,");
        assertThat(turnlog.ok("turns", "--commit", "3f9c2ab", "--thread", "c1a0")
                        .out())
                .contains("Use [redacted");
        assertThat(turnlog.ok("calls", "--command", "^git").out()).contains("quokka");
        assertThat(turnlog.ok("search", "quokka", "--thread", "c1a0", "--tool", "command")
                        .out())
                .contains("«quokka»");
        assertThat(turnlog.ok("export", "--thread", session.id, "--format", "atif")
                        .out())
                .contains("\"name\":\"claude\"")
                .hasLineCount(1);
        assertThat(turnlog.ok("inspect", session.path(home)).out())
                .isEqualTo(turnlog.ok("export", "--thread", "c1a0").out());
        turnlog.ok("verify");

        Path other = folder.resolve("other");
        turnlog.ok("restore", session.id, "--claude-home", other);
        assertThat(session.path(other))
                .hasSize(session.bytes().length)
                .content()
                .contains("api-request-blob")
                .doesNotContain(secret.core());
        turnlog.ok("erase", session.id, "--with-copies", "--yes");
        assertThat(turnlog.ok("export").export().texts()).containsExactly("a", "A");
    }

    @Test
    void anUnmarkedForkIsSettledWhileItIsWrittenAndOutlivesItsOriginsFile() throws IOException {
        Path origin = session.turn("a", "A").turn("b", "B").write(home);
        ClaudeScript fork = new ClaudeScript(2).copying(session);
        Path file = Script.write(fork.path(home), Arrays.copyOf(fork.bytes(), fork.lines.get(0).length));
        turnlog.ok("backfill");
        append(fork.turn("c", "C"), file);
        turnlog.ok("backfill");
        Export settled = turnlog.ok("export").export();
        assertThat(settled.lines("thread"))
                .extracting(thread -> thread.path("forkedFrom").asText() + " " + thread.at("/usage/outputTokens"))
                .containsExactly("null 20", session.id + " 10");

        Files.delete(origin);
        Path moved = Files.move(
                file,
                Files.createDirectories(home.resolve("projects/-work-other")).resolve(file.getFileName()));
        append(fork.turn("d", "D"), moved);
        turnlog.ok("backfill");
        Export after = turnlog.ok("export").export();
        assertThat(after.only(session.id)).isEqualTo(settled.only(session.id));
        assertThat(after.only(fork.id).field("id"))
                .hasSize(8)
                .startsWith(settled.only(fork.id).field("id").toArray(String[]::new));
        assertThat(after.only(fork.id).inputTokens()).isEqualTo(2 * 1103);
    }

    @Test
    void itsHomeGoesToAClusterOnlyIfItIsNamed() throws IOException {
        session.turn("private", "P").write(home);
        Script.legacy(1).turns("a").write(folder.resolve(".codex"));
        try (var pipeline = new Pipeline(folder.resolve("set"))) {
            assertThat(turnlog.ok(pipeline.with("backfill")).err()).contains(home + " is left out", "--claude-home");
            assertThat(pipeline.export().texts()).containsExactly("a", "A");
        }
    }
}
