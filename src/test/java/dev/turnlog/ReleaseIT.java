package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What users install: the archive, the library in their own project, and the topics from another language. */
@Tag("release")
class ReleaseIT {
    @TempDir
    Path folder;

    @Test
    void theUnpackedArchiveServesTheLibraryExampleAndANodeConsumer() throws Exception {
        var shell = new Launcher(folder).with("TURNLOG_DATA_DIR", folder.resolve("data"));
        Path unpacked = Files.createDirectory(folder.resolve("with spaces"));
        assertThat(shell.spawn(List.of(
                                "sh",
                                "-c",
                                "tar -xzf target/turnlog-[0-9]*.tar.gz --strip-components 1 -C \"$0\"",
                                unpacked.toString()))
                        .status())
                .isZero();
        String turnlog = Files.createSymbolicLink(folder.resolve("link"), unpacked.resolve("turnlog"))
                .toString();
        assertThat(unpacked.resolve("completion.bash")).content().contains("--codex-home");
        for (String cited : List.of(
                "CHANGELOG.md", "topology/topics.json", "topology/description.txt", "packaging/turnlog-alerts.yml")) {
            assertThat(unpacked.resolve(cited)).hasSameBinaryContentAs(Path.of(cited));
        }
        Launcher.Running version = shell.spawn(List.of(turnlog, "--version"));
        assertThat(version.status()).isZero();
        assertThat(version.out()).matches("turnlog \\d+\\.\\d+\\.\\d+\n");

        Path home = folder.resolve("home");
        Script rollout = Script.legacy(1).start().user("long");
        IntStream.range(0, 40).forEach(i -> rollout.say(i + "é".repeat(i == 3 ? 400_000 : 2000)));
        rollout.call("a", "x")
                .call("b", "y")
                .result("a", "one")
                .result("b", "é".repeat(9000))
                .result("a", "two")
                .complete()
                .write(home);

        try (Launcher.Running run = shell.spawn(List.of(turnlog, "run", "--codex-home", home.toString()))
                        .awaitErr("Following");
                Launcher.Running node = shell.spawn(List.of(
                        "node",
                        "examples/node/consume.mjs",
                        folder.resolve("data/kcat.conf").toString()))) {
            String classpath = Files.readString(Path.of("examples/library/target/classpath"));
            assertThat(classpath)
                    .contains("kafka-clients", "avro", "jackson-databind")
                    .doesNotContain(
                            "kafka-streams",
                            "kafka_2",
                            "picocli",
                            "javalin",
                            "lucene",
                            "jna",
                            "rocksdb",
                            "modelcontextprotocol",
                            "reactor");
            Launcher.Running tour = shell.spawn(List.of(
                    "java",
                    "-cp",
                    "examples/library/target/classes:" + classpath,
                    "example.Tour",
                    folder.resolve("data/client.properties").toString()));
            assertThat(tour.status()).as(tour.err()).isZero();
            assertThat(tour.out()).isEqualTo("user: Is it on?\nassistant: It is on.\nturn-1 made 0 calls\n");
            Wait.until(() -> !node.process().isAlive()
                    || (node.out().endsWith("\n")
                            && node.out().contains("It is on.")
                            && node.out().contains("COMPLETED")));
            List<JsonNode> printed = node.export().only(rollout.id).lines("");
            assertThat(printed).as(node.err()).isNotEmpty();
            assertThat(printed.get(printed.size() - 1)
                            .path("texts")
                            .valueStream()
                            .map(JsonNode::asText)
                            .toList()
                            .equals(Rules.of(rollout).texts()))
                    .isTrue();
            assertThat(printed.get(printed.size() - 1)
                            .path("outputs")
                            .valueStream()
                            .map(JsonNode::asText))
                    .containsExactly("one\ntwo", "é".repeat(9000));
            assertThat(run.stop()).isZero();
            assertThat(run.err()).hasLineCount(3);
        }
    }
}
