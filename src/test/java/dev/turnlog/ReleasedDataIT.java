package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.read.format.Terminal;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A data folder that the first release wrote from the examples, in the middle of a turn. */
class ReleasedDataIT {
    @Test
    void itOpensWholeAndGoesOn(@TempDir Path folder) throws IOException {
        var turnlog = new Launcher(folder)
                .with("TURNLOG_DATA_DIR", folder.resolve("data"))
                .with("TURNLOG_HOST_NAME", "example");
        assertThat(turnlog.spawn(List.of(
                                "tar", "-xzf", "src/test/resources/released/format-1.tar.gz", "-C", folder.toString()))
                        .status())
                .isZero();
        Path home = folder.resolve("codex-home");
        assertThat(turnlog.ok("export", "--notes").export()).isEqualTo(Rules.ofHome(home));
        Path running;
        try (Stream<Path> files = Files.walk(home)) {
            running = files.filter(file -> file.toString().endsWith(".jsonl")
                            && file.toString().contains("rollout-"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
        Script rest = Script.legacy(1);
        rest.lines.clear();
        Files.write(
                running,
                rest.result("call_3", "passed")
                        .say("All pass.")
                        .event("{'type':'task_complete'}")
                        .bytes(),
                StandardOpenOption.APPEND);
        assertThat(turnlog.ok("backfill", "--codex-home", home, "--snapshots", folder.resolve("snapshots"))
                        .err())
                .contains(Terminal.bytes(rest.bytes().length) + " sent");
        Export after = turnlog.ok("export", "--notes").export();
        assertThat(after).isEqualTo(Rules.ofHome(home));
        assertThat(after.texts()).contains("Running them now.\n\nAll pass.");
    }
}
