package dev.turnlog.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Limits;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.LeakyHome;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An independent scanner judges what redaction leaves in the export. It needs {@code npm install}. */
@Tag("examples")
class SecretlintIT {
    @TempDir
    Path folder;

    @Test
    void itFindsSecretsInThePlainExportAndNoneInTheRedactedOne() throws IOException {
        Path home = folder.resolve("codex-home");
        Path snapshots = folder.resolve("snapshots");
        var leaky = new LeakyHome(home, snapshots);
        String filler = "word ".repeat(Limits.CHUNK_BYTES / 5);
        for (int i = 0; i < leaky.secrets.size(); i += 4) {
            // The first range of this file ends inside the secret.
            Script rollout = Script.legacy(1000 + i).start().user("cut");
            String marked = new String(
                    Script.legacy(1000 + i).start().user("cut").tool("c", "§").bytes(), UTF_8);
            rollout.tool(
                            "c",
                            filler.substring(0, Limits.CHUNK_BYTES - marked.indexOf('§') - 12) + "\n"
                                    + leaky.secrets.get(i).text())
                    .write(home);
        }
        List<String> plain = findings(Rules.ofHome(home));
        System.out.printf("secretlint: %d findings by %s without redaction%n", plain.size(), new TreeSet<>(plain));
        assertThat(new TreeSet<>(plain)).hasSizeGreaterThanOrEqualTo(10);

        var turnlog = new Launcher(folder);
        turnlog.ok("backfill", "--redact", "--codex-home", home, "--snapshots", snapshots);
        Export export = turnlog.ok("export", "--notes").export();
        assertThat(export.texts()).hasSameSizeAs(Rules.ofHome(home).texts());
        assertThat(findings(export)).isEmpty();
    }

    /** The scanner misses a token after an escaped line feed, so it gets every string decoded, at every depth. */
    private List<String> findings(Export export) throws IOException {
        var text = new StringBuilder(export.text());
        export.text().lines().forEach(line -> decode(line, text));
        Path file = Files.writeString(folder.resolve("export.txt"), text);
        Launcher.Running scan = new Launcher(folder)
                .spawn(List.of(
                        // It refuses a file outside its working folder.
                        "env",
                        "--chdir=" + folder,
                        Path.of("node_modules/.bin/secretlint").toAbsolutePath().toString(),
                        "--format",
                        "json",
                        "--secretlintrcJSON",
                        "{\"rules\":[{\"id\":\"@secretlint/secretlint-rule-preset-recommend\"}]}",
                        file.toString()));
        assertThat(scan.status()).as(scan.err()).isLessThan(2);
        JsonNode results = Script.JSON.readTree(scan.out());
        assertThat(results).as("the files that it read").hasSize(1);
        return results.get(0).path("messages").findValuesAsText("ruleId");
    }

    private static void decode(String string, StringBuilder text) {
        try (JsonParser parser = Script.JSON.createParser(string)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING) {
                    text.append(parser.getText()).append("\n\n");
                    decode(parser.getText(), text);
                }
            }
        } catch (IOException notJson) {
            // It has been added as it is.
        }
    }
}
