package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Script;
import java.nio.file.Files;
import java.nio.file.Path;

/** The benchmark's baseline: Codex indexes a home, lists its threads, and reads each with its turns. */
public final class CodexReading {
    private CodexReading() {}

    public static double seconds(String binary, Path source, Path scratch) throws Exception {
        try (var model = new ScriptedModel(scratch)) {
            new ProcessBuilder("cp", "-al", source.resolve("sessions").toString(), model.home.toString())
                    .inheritIO()
                    .start()
                    .waitFor();
            long start = System.nanoTime();
            int threads = 0;
            try (Codex codex = Codex.start(model.setup(binary, null))) {
                ObjectNode list = Script.json(
                        "{'limit':100,'sourceKinds':['exec','cli','vscode','appServer'],'modelProviders':[]}");
                do {
                    JsonNode page = codex.server.call("thread/list", list, null);
                    for (JsonNode thread : page.path("data")) {
                        JsonNode read = codex.server.call(
                                "thread/read",
                                Json.object()
                                        .put("threadId", thread.path("id").asText())
                                        .put("includeTurns", true),
                                null);
                        threads += read.at("/thread/turns").isEmpty() ? 0 : 1;
                    }
                    list.set("cursor", page.get("nextCursor"));
                } while (list.hasNonNull("cursor"));
                assertThat(threads)
                        .isEqualTo(Script.json(Files.readString(source.resolve("totals.json")))
                                .path("threads")
                                .asInt());
                return (System.nanoTime() - start) / 1e9;
            }
        }
    }
}
