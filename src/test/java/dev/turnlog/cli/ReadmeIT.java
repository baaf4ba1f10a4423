package dev.turnlog.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands that the README shows for one's own files. */
@Tag("broker")
class ReadmeIT {
    @Test
    void theyWork(@TempDir Path folder) throws IOException {
        Matcher block = Pattern.compile("(?s)## On your own files\\s+```sh\n(.*?)```")
                .matcher(Files.readString(Path.of("README.md")));
        assertThat(block.find()).isTrue();
        var shell = new Launcher(folder)
                .with("CODEX_HOME", Path.of("examples/codex-home").toAbsolutePath());
        var printed = new StringBuilder();
        for (String line : block.group(1).lines().toList()) {
            String command = "cd \"$HOME\" && exec "
                    + line.replaceFirst("^\\.", "\"\\$0\"").replace("8080", "0");
            try (Launcher.Running running = shell.spawn(
                    List.of("sh", "-c", command, Path.of("").toAbsolutePath().toString()))) {
                assertThat(
                                line.contains(" run ")
                                        ? running.awaitErr("Viewer at").stop()
                                        : running.status())
                        .as(line)
                        .isZero();
                printed.append(running.out());
            }
        }
        assertThat(printed).contains("Slow search", "└ Profile the query path.", "«invoice»");
        assertThat(new Export(Files.readString(folder.resolve("history.jsonl"))).lines("thread"))
                .hasSize(4);
    }
}
