package dev.turnlog.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The commands and files of {@code docs/fleet.md}, as they stand there. */
public final class FleetManual {
    /** Stands for the manual's name. No resolver knows it, so only the test's proxy leads there. */
    static final String NAME = "turnlog.test";

    private FleetManual() {}

    static String block(String heading) throws IOException {
        String manual = Files.readString(Path.of("docs/fleet.md")).replace("turnlog.example.com", NAME);
        return manual.substring(manual.indexOf(heading)).split("```\\w*\n", -1)[1];
    }

    public static String tokenOf(String name) {
        return Hashes.uuid(name);
    }

    /** Runs a block in the user's home. */
    static Launcher.Running start(Launcher shell, String script) {
        return shell.spawn(List.of(
                "bash",
                "-eo",
                "pipefail",
                "-c",
                "cd; PATH=$0:$PATH\n" + script,
                Path.of("").toAbsolutePath().toString()));
    }

    public static Launcher.Running startGateway(Path folder, int port) throws IOException {
        ObjectNode tokens = Script.json(block("Make tokens"));
        tokens.forEachEntry((name, entry) -> ((ObjectNode) entry).put("token", tokenOf(name)));
        Files.writeString(folder.resolve("tokens.json"), tokens.toString());
        return start(new Launcher(folder), "exec " + block("Start the gateway").replace("8080", "" + port))
                .awaitErr("Following");
    }

    /** Ends a job, and returns the gateway's answer. */
    public static JsonNode upload(Launcher job, Path home, String url) throws IOException {
        Launcher.Running line = start(
                job.with("CODEX_HOME", home)
                        .with("TURNLOG_TOKEN", tokenOf("ci"))
                        .with("TURNLOG_URL", url)
                        .with("JOB", 7)
                        .with("no_proxy", "127.0.0.1"),
                block("Runners"));
        assertThat(line.status()).as(line.out() + line.err()).isZero();
        return Script.json(line.out());
    }
}
