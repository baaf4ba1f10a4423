package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
            assertThat(messages.get(i).path("parts"))
                    .filteredOn(part -> part.has("callId"))
                    .hasSize(wanted.path("tools").size());
        }
        assertThat(export.thread().path("unknownTypes")).isEmpty();
    }
}
