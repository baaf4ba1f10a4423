package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.embedded.EmbeddedBroker;
import dev.turnlog.model.Connection;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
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
                                "tar",
                                "-xzf",
                                "src/test/resources/released/0.1.0/data.tar.gz",
                                "-C",
                                folder.toString()))
                        .status())
                .isZero();
        Path home = folder.resolve("codex-home");
        assertThat(turnlog.ok("export", "--notes").export().withoutRowFields())
                .isEqualTo(Rules.ofHome(home).withoutRowFields());
        assertThat(turnlog.run("turns").err())
                .contains("an upgraded `turnlog backfill`")
                .hasLineCount(1);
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

        int port = EmbeddedBroker.freePort();
        try (Launcher.Running run = turnlog.start("run", "--codex-home", home, "--broker-port", port)
                        .awaitErr("Following");
                Cluster cluster = Cluster.connect(Connection.to("127.0.0.1:" + port))) {
            turnlog.ok("replay");
            var finished = new ArrayList<String>();
            var unlabelled = new ArrayList<String>();
            TopicScan.toEnd(cluster, cluster.partitions(Topic.FINISHED_TURNS), record -> {
                finished.add(record.key());
                if (record.headers().lastHeader("rebuilt") == null) {
                    unlabelled.add(record.key());
                }
            });
            assertThat(finished).hasSizeGreaterThan(3).doesNotHaveDuplicates();
            assertThat(unlabelled)
                    .as("only the turn that ended after the upgrade")
                    .singleElement()
                    .matches(key -> running.toString().contains(Keys.threadOf(key)));
            assertThat(run.stop()).isZero();
        }
    }
}
