package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.gateway.FleetManual;
import dev.turnlog.model.Config;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real Codex, offline, runs a job whose home the manual's line uploads. */
@Tag("codex")
@Timeout(300)
class CodexJobIT {
    @Test
    void theJobAppearsWithItsOwner(@TempDir Path folder, @TempDir Path server) throws Exception {
        int port = Ports.free();
        try (var model = new ScriptedModel(folder);
                Launcher.Running run = FleetManual.startGateway(server, port)) {
            try (Codex codex = Codex.start(model.setup(ScriptedModel.binary("0.177.3"), null))) {
                CodexRecallIT.turn(
                        CodexThread.start(codex, new Config(null, folder.toString(), null, null, null)),
                        "Fix the nightly build");
            }
            JsonNode answer = FleetManual.upload(new Launcher(folder), model.home, "http://127.0.0.1:" + port);
            assertThat(answer.path("threads")).hasSize(1);
            Wait.untilAsserted(() -> assertThat(new Launcher(server)
                            .ok("threads", "--label", "owner=ci", "--json")
                            .export()
                            .lines(""))
                    .extracting(thread -> Stream.of("threadId", "title", "status", "owner")
                            .map(field -> thread.path(field).asText())
                            .toList())
                    .containsExactly(
                            List.of(answer.at("/threads/0").asText(), "Fix the nightly build", "completed", "ci")));
            assertThat(run.stop()).isZero();
        }
    }
}
