package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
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
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The data folders that releases wrote from the examples, in the middle of a turn. Each archive has its input too. */
@Tag("broker")
class ReleasedDataIT {
    @TempDir
    Path folder;

    private Launcher turnlog;
    private Path home;
    private Path running;

    private void unpack(String release) throws IOException {
        turnlog = new Launcher(folder)
                .with("TURNLOG_DATA_DIR", folder.resolve("data"))
                .with("TURNLOG_HOST_NAME", "example");
        String archive = "src/test/resources/released/" + release + "/data.tar.gz";
        assertThat(turnlog.spawn(List.of("tar", "-xzf", archive, "-C", folder.toString()))
                        .status())
                .isZero();
        home = folder.resolve("codex-home");
        try (Stream<Path> files = Files.walk(home)) {
            running = files.filter(file -> file.toString().endsWith(".jsonl")
                            && file.toString().contains("rollout-"))
                    .max(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }

    /** Ends the running turn, and checks that a backfill sends nothing else. */
    private void goOn(String answer) throws IOException {
        // Under new rules for secrets, snapshots are sent once more.
        turnlog.ok("backfill", "--codex-home", home, "--snapshots", folder.resolve("snapshots"));
        Script rest = Script.legacy(1);
        rest.lines.clear();
        Files.write(
                running,
                rest.result("call_3", "passed")
                        .say(answer)
                        .event("{'type':'task_complete'}")
                        .bytes(),
                StandardOpenOption.APPEND);
        assertThat(turnlog.ok("backfill", "--codex-home", home, "--snapshots", folder.resolve("snapshots"))
                        .err())
                .contains(Terminal.bytes(rest.bytes().length) + " sent");
    }

    /** Lines may only gain fields. */
    private void holdsAllOf(String released, String now) throws IOException {
        List<ObjectNode> before = Files.readAllLines(folder.resolve(released)).stream()
                .map(Script::json)
                .toList();
        assertThat(now.lines().map(Script::json))
                .isNotEmpty()
                .zipSatisfy(
                        before,
                        (line, old) -> assertThat((JsonNode) line.retain(old.propertyStream()
                                        .map(Map.Entry::getKey)
                                        .toList()))
                                .isEqualTo(old));
    }

    /** It has both agents and a label. One file was then edited, the oldest thread erased, and a search made. The backup is of that. */
    @Test
    void thatOfTheThirdReleaseAndItsBackupKeepTheirOwnersRevisionsAndAudit() throws IOException {
        unpack("0.3.0");
        turnlog.ok(
                "load",
                Path.of("src/test/resources/released/0.3.0/backup").toAbsolutePath(),
                "--data-dir",
                folder.resolve("loaded"));

        for (String data : List.of("loaded", "data")) {
            turnlog.with("TURNLOG_DATA_DIR", folder.resolve(data));
            holdsAllOf(
                    "export.jsonl",
                    turnlog.ok("export", "--notes", "--provenance").out());
            for (String table : List.of("threads", "turns", "calls", "messages", "usage", "origins")) {
                holdsAllOf(
                        table + ".jsonl", turnlog.ok("export", "--table", table).out());
            }
            assertThat(turnlog.ok("export", "--thread", "01a23d41", "--revision", 1)
                            .out())
                    .contains("one cent off");
            assertThat(turnlog.ok("audit").out()).contains("erasure", "01a22de0");
        }

        goOn("All pass.");
        assertThat(turnlog.ok("search", "\"all pass\"").out()).contains("«All pass»");
        assertThat(turnlog.ok("export").out()).doesNotContain("01a22de0");
    }

    /** It was backfilled with --redact, rebuilt and searched, and its oldest thread was erased. The archive has its exports. */
    @Test
    void thatOfTheSecondReleaseKeepsItsTablesItsMaskingAndItsErasure() throws IOException {
        unpack("0.2.0");
        holdsAllOf("export.jsonl", turnlog.ok("export", "--notes").out());
        for (String table : List.of("threads", "turns", "calls", "messages", "usage")) {
            holdsAllOf(table + ".jsonl", turnlog.ok("export", "--table", table).out());
        }
        assertThat(turnlog.ok("search", "invoice").out()).contains("«");
        assertThat(turnlog.run("verify", "--codex-home", home).err()).contains("has not finished building");

        String secret = "ghp_" + "a1B2".repeat(9);
        goOn("All pass with " + secret);
        assertThat(turnlog.ok("export").out())
                .contains("All pass with ")
                .doesNotContain(secret, "01a22de0-55a8-7f96-9e14-08c3b7a2d5e0");
        assertThat(turnlog.ok("search", "\"all pass\"").out()).contains("«All pass»");
        turnlog.ok("verify", "--codex-home", home, "--snapshots", folder.resolve("snapshots"));
    }

    @Test
    void thatOfTheFirstReleaseOpensWholeAndGoesOn() throws IOException {
        unpack("0.1.0");
        assertThat(turnlog.ok("export", "--notes").export().withoutRowFields())
                .isEqualTo(Rules.ofHome(home).withoutRowFields());
        assertThat(turnlog.run("turns").err())
                .contains("an upgraded `turnlog backfill`")
                .hasLineCount(1);
        goOn("All pass.");
        Export after = turnlog.ok("export", "--notes").export();
        assertThat(after).isEqualTo(Rules.ofHome(home));
        assertThat(after.texts()).contains("Running them now.\n\nAll pass.");

        try (Launcher.Running run = turnlog.start("run", "--codex-home", home).awaitErr("Following");
                Cluster cluster = Cluster.connect(Connection.from(folder.resolve("data/client.properties")))) {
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
