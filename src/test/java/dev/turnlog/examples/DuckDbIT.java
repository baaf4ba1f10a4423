package dev.turnlog.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("examples")
class DuckDbIT {
    private static final String SHOP = "{'git':{'repository_url':'https://example.com/shop.git'}}";

    private static void run(Script rollout, String command, int... exitCodes) {
        for (int code : exitCodes) {
            String id = "c" + rollout.lines.size();
            rollout.call(id, "{\"command\":[\"bash\",\"-lc\",\"%s\"]}".formatted(command))
                    .result(id, "Exit code: " + code + "\nOutput:\n");
        }
    }

    private static void end(Script rollout, String turn, long milliseconds, String errorKind) {
        ObjectNode end =
                Script.json("{'type':'task_complete'}").put("turn_id", turn).put("duration_ms", milliseconds);
        if (errorKind != null) {
            end.putObject("error").put("message", "No").put("codex_error_info", errorKind);
        }
        rollout.line("event_msg", end);
    }

    @Test
    void theAnswersCountWhatAForkInheritedOnlyOnce(@TempDir Path folder) throws IOException {
        Script parent = new Script(Script.id(1), false, SHOP).start("p1").user("fix the tests");
        run(parent, "make test", 2, 2, 0);
        run(parent, "ls", 0);
        Patches.apply(parent, "a", "Success.", "a.js", "b.js");
        Patches.apply(parent, "b", "apply_patch verification failed: no such file", "c.js");
        end(parent.tokens(1000), "p1", 90_000, null);
        end(parent.start("p2").user("again"), "p2", 500, "usage_limit_exceeded");

        Script fork = Script.copying(
                2, parent, Script.json(SHOP).put("forked_from_id", parent.id).toString(), true);
        run(fork.start("f1").user("lint it"), "npm run lint", 1, 1, 1);
        Patches.apply(fork, "c", "Success.", "b.js");
        end(fork.tokens(200), "f1", 30_000, "context_window_exceeded");

        Script other = Script.paginated(3)
                .start("o1")
                .line("turn_context", "{'model':'openai.gpt-5.6-sol'}")
                .user("no repository");
        end(other.tokens(50), "o1", 120_000, "context_window_exceeded");
        other.start("o2").user("still running");

        try (var turnlog = new Following(folder)) {
            List.of(parent, fork, other).forEach(rollout -> rollout.write(turnlog.home));
            turnlog.awaitFiles();
            Files.writeString(folder.resolve(".duckdbrc"), ".mode list\n");

            Launcher.Running duckDb = Manual.run(turnlog.shell, "Seven questions, in DuckDB");

            assertThat(duckDb.status()).as(duckDb.err()).isZero();
            assertThat(folder.resolve("calls.jsonl")).content().contains("\"inherited\":true");
            assertThat(duckDb.out()).isEqualTo("""
                    The commands that fail most
                    command|failures|runs
                    npm run lint|3|3
                    make test|2|3
                    The files changed most
                    file|changes|threads
                    /work/app/b.js|2|2
                    /work/app/a.js|1|1
                    The slowest turns
                    thread_id|turn_id|seconds|prompt
                    %3$s|o1|120.0|no repository
                    %1$s|p1|90.0|fix the tests
                    %2$s|f1|30.0|lint it
                    %1$s|p2|0.5|again
                    Failures by kind
                    kind|turns
                    context_window_exceeded|2
                    usage_limit_exceeded|1
                    Tokens by repository
                    repository|input_tokens|output_tokens
                    https://example.com/shop.git|1200|120
                    NULL|50|5
                    Dollars by model
                    model|dollars|unpriced_tokens
                    openai.gpt-5.6-sol|0.00021|0
                    unknown|NULL|1320
                    Tokens by owner and team
                    owner|team|input_tokens|output_tokens
                    kim|shop|1250|125
                    """.formatted(parent.id, fork.id, other.id));
        }
    }
}
