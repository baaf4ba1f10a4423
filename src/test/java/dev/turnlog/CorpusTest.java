package dev.turnlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Rollouts that five real Codex versions wrote, and snapshots that cc-web wrote. */
class CorpusTest {
    @TestFactory
    Stream<DynamicTest> eachRecordingGivesWhatItsScriptSent() throws IOException {
        Path corpus = Path.of("src/test/resources/corpus");
        List<Path> cases;
        try (Stream<Path> files = Files.walk(corpus)) {
            cases = files.filter(file -> file.endsWith("expected.json"))
                    .map(Path::getParent)
                    .sorted()
                    .toList();
        }
        assertThat(cases).hasSizeGreaterThan(30);
        return cases.stream()
                .map(folder -> DynamicTest.dynamicTest(corpus.relativize(folder).toString(), () -> {
                    Export all = Rules.ofHome(folder.resolve("codex-home"));
                    JsonNode threads = Script.JSON
                            .readTree(folder.resolve("expected.json").toFile())
                            .path("threads");
                    assertThat(all.lines("thread")).hasSameSizeAs(threads);
                    threads.forEach(expected ->
                            check(expected, all.only(expected.path("threadId").asText())));
                }));
    }

    private static void check(JsonNode expected, Export export) {
        for (String field : List.of(
                "/status",
                "/error",
                "/title",
                "/forkedFrom",
                "/parentThreadId",
                "/usage/inputTokens",
                "/merge/mode",
                "/merge/earlier")) {
            if (!expected.at(field).isMissingNode()) {
                assertThat(export.thread().at(field)).as(field).isEqualTo(expected.at(field));
            }
        }
        List<JsonNode> messages = export.lines("message");
        assertThat(messages).hasSameSizeAs(expected.path("messages"));
        for (int i = 0; i < messages.size(); i++) {
            JsonNode wanted = expected.path("messages").get(i);
            for (String field : List.of("role", "text", "id", "source", "status")) {
                if (wanted.has(field)) {
                    assertThat(messages.get(i).path(field))
                            .as("message %d, %s", i, field)
                            .isEqualTo(wanted.path(field));
                }
            }
            checkTools(wanted, messages.get(i), i);
        }
        assertThat(export.thread().path("unknownTypes")).isEmpty();
    }

    /**
     * {@code tools} has the ids of all calls, in order, and {@code children} the names of their inner calls.
     * {@code outputSha256} has the start of some outputs' hashes.
     */
    private static void checkTools(JsonNode wanted, JsonNode message, int index) {
        ArrayNode ids = Script.JSON.createArrayNode();
        ArrayNode children = Script.JSON.createArrayNode();
        ObjectNode hashes = Script.JSON.createObjectNode();
        for (JsonNode part : message.path("parts")) {
            if (part.path("type").asText().equals("tool")) {
                ids.add(part.path("callId"));
                part.path("children").forEach(child -> children.add(child.path("name")));
                byte[] output = part.path("output").asText("").getBytes(UTF_8);
                hashes.put(part.path("callId").asText(), Hashes.sha256(output).substring(0, 12));
            }
        }
        assertThat(ids).as("message %d, tools", index).containsExactlyElementsOf(wanted.path("tools"));
        if (wanted.has("children")) {
            assertThat(children).as("message %d, children", index).containsExactlyElementsOf(wanted.path("children"));
        }
        wanted.path("outputSha256")
                .properties()
                .forEach(output -> assertThat(hashes.path(output.getKey()).asText())
                        .as("message %d, output of %s", index, output.getKey())
                        .isEqualTo(output.getValue().asText()));
    }
}
