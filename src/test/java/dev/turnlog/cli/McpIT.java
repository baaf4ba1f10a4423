package dev.turnlog.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.Connection;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Loan;
import dev.turnlog.testing.Agent;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code turnlog mcp} beside the other commands, on the embedded broker. */
@Tag("broker")
class McpIT {
    @TempDir
    Path folder;

    private static void awaitHit(Agent agent, String word) {
        Wait.untilAsserted(() -> assertThat(agent.ask("search", "{'query':'%s'}".formatted(word)))
                .contains("«" + word + "»"));
    }

    @Test
    void severalAgentsReadWhileCommandsComeAndGo() throws Exception {
        Path home = folder.resolve("codex-home");
        Launcher turnlog = new Launcher(folder).with("TURNLOG_CODEX_HOME", home);
        try (var first = new Agent(turnlog);
                var second = new Agent(turnlog)) {
            assertThat(first.ask("list_threads", "{}"))
                    .startsWith("error: there is no history")
                    .contains("backfill");

            Script.legacy(1).turns("alpha").write(home);
            turnlog.ok("backfill");
            // This has one of them start a broker, which the backfill then needs.
            int waiting = first.begin("list_threads", "{}");
            Script.legacy(2).turns("beta").write(home);
            turnlog.ok("backfill");
            first.response(waiting);
            awaitHit(second, "beta");
            assertThat(first.ask("read_thread", "{'thread':'%s'}".formatted(Script.id(1))))
                    .contains("ALPHA")
                    .doesNotContain("incomplete");

            try (Launcher.Running run = turnlog.start("run").awaitErr("Following")) {
                Script.legacy(3).turns("gamma").write(home);
                awaitHit(first, "gamma");
                awaitHit(second, "gamma");
                assertThat(turnlog.ok("search", "gamma", "--role", "user", "--json")
                                .export()
                                .lines(""))
                        .hasSize(1);
                awaitHit(first, "gamma");
                assertThat(run.stop()).isZero();
            }
            try (Launcher.Running run = turnlog.start("run", "--port", 0).awaitErr("Viewer at")) {
                Script.legacy(4).turns("delta").write(home);
                awaitHit(second, "delta");
                turnlog.ok("erase", Script.id(1), "--yes");
                assertThat(first.ask("search", "{'query':'alpha'}")).contains("\"total\":0");
                assertThat(run.stop()).isZero();
            }

            var burst = new ArrayList<Integer>();
            for (int i = 0; i < 30; i++) {
                burst.add(first.begin("search", "{'query':'delta'}"));
            }
            assertThat(first.leave()).isZero();
            assertThat(burst).allMatch(id -> Agent.textOf(first.response(id)).contains("«delta»"));
            assertThat(second.server.stop()).isZero();
        }
    }

    @Test
    void whileAnotherProcessBuildsTheFirstIndexItSaysSo() throws Exception {
        Path data = folder.resolve("data");
        Launcher turnlog = new Launcher(folder).with("TURNLOG_DATA_DIR", data);
        DataRoot.prepare(data, true);
        try (Loan builder = CacheFolder.of(data, Connection.DEFAULT_PREFIX).loan()) {
            assertThat(builder.borrow()).isTrue();
            try (var agent = new Agent(turnlog)) {
                agent.send("not JSON");
                assertThat(agent.ask("search", "{'query':'a'}")).contains("the index is still being built");
                assertThat(agent.server.out()).contains("not a JSON-RPC message");
                assertThat(agent.leave()).isZero();
            }
        }
    }

    @Test
    void theSearchCommandFiltersAndPages() throws Exception {
        Path home = folder.resolve("codex-home");
        Script.legacy(1).turns("tax one", "tax two", "two tax").write(home);
        Launcher turnlog = new Launcher(folder);
        turnlog.ok("backfill", "--codex-home", home);

        Launcher.Running first = turnlog.ok("search", "tax", "--role", "user", "--sort", "oldest", "--limit", 2);
        assertThat(first.out()).contains("«tax» one", "«tax» two").doesNotContain("two «tax»");
        assertThat(first.err()).contains("3 hits in all");
        String cursor = first.err().strip().replaceAll("(?s).* ", "");
        assertThat(turnlog.ok("search", "tax", "--role", "user", "--sort", "oldest", "--after", cursor, "--json")
                        .export()
                        .lines(""))
                .extracting(hit -> hit.at("/snippet/before").asText() + hit.path("total") + hit.path("next"))
                .containsExactly("two 3null");
        assertThat(turnlog.run("search", "tax", "--after", cursor).status()).isEqualTo(2);
    }
}
