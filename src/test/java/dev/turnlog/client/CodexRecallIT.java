package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.Config;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Codex, offline, uses the tools as the manual sets them up. */
@Tag("codex")
@Timeout(300)
class CodexRecallIT {
    @TempDir
    Path folder;

    private static String call(String id, String tool, String arguments) {
        return Script.json("{'type':'function_call','namespace':'mcp__turnlog','call_id':'%s','name':'%s'}"
                        .formatted(id, tool))
                .put("arguments", Script.json(arguments).toString())
                .toString();
    }

    static void turn(CodexThread thread, String text) throws InterruptedException {
        thread.submit(new Op.UserInput(text));
        for (ThreadEvent event = thread.nextEvent();
                !(event instanceof ThreadEvent.TurnEnded);
                event = thread.nextEvent()) {
            assertThat(event).isNotInstanceOf(ThreadEvent.SubmissionFailed.class);
        }
    }

    private static String outputOf(String callId, ScriptedModel model) throws IOException {
        return Script.JSON
                .readTree(model.lastRequest())
                .path("input")
                .valueStream()
                .filter(item -> item.path("call_id").asText().equals(callId) && item.has("output"))
                .findFirst()
                .orElseThrow()
                .path("output")
                .toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.145.0", "0.177.3"})
    void itFindsAndReadsAnEarlierThreadAndNotItsOwn(String version) throws Exception {
        try (var model = new ScriptedModel(folder)) {
            Script earlier = Script.legacy(1).turn("The invoice is a cent off", "Round once, at the very end");
            earlier.write(folder.resolve("earlier"));
            String manual = Files.readString(Path.of("docs/agents.md")).split("```(toml)?")[1];
            Files.writeString(
                    model.home.resolve("config.toml"),
                    manual.replace("/opt/turnlog", Path.of("").toAbsolutePath().toString()) + "\n",
                    StandardOpenOption.APPEND);
            var turnlog = new Launcher(folder);
            turnlog.ok("backfill", "--codex-home", folder.resolve("earlier"));

            try (Codex codex = Codex.start(model.setup(ScriptedModel.binary(version), null))) {
                CodexThread thread = CodexThread.start(codex, new Config(null, folder.toString(), null, null, null));
                turn(thread, "Another invoice is wrong");
                // Codex's own server is running by now, and must let this start.
                turnlog.ok("backfill", "--codex-home", model.home);
                assertThat(turnlog.ok("search", "invoice").out()).contains("Another");

                model.then(
                        "{'type':'tool_search_call','call_id':'t','status':'completed','execution':'client','arguments':{'query':'turnlog search read_thread'}}");
                model.then(call("s", "search", "{'query':'invoice'}"));
                model.then(call("r", "read_thread", "{'thread':'%s'}".formatted(earlier.id)));
                turn(thread, "How did we fix it last time?");

                assertThat(outputOf("s", model))
                        .contains(earlier.id, "a cent off", "record of past")
                        .doesNotContain("Another");
                assertThat(outputOf("r", model)).contains("Round once, at the very end");
            }
        }
    }
}
