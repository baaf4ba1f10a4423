package dev.turnlog.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.model.Connection;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Story;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("faults")
class BackupIT {
    private static final List<List<String>> READINGS = List.of(
            List.of("export", "--notes", "--provenance"),
            List.of("export", "--table", "origins"),
            List.of("export", "--table", "turns"),
            List.of("export", "--thread", Script.id(1), "--revision", "1"),
            List.of("prompts", "--json"),
            List.of("audit", "--json"),
            List.of("dead-letters", "--json"));

    @TempDir
    Path folder;

    private static List<String> readings(Launcher turnlog) {
        return READINGS.stream()
                .map(command -> turnlog.ok(command.toArray()).out())
                .toList();
    }

    private Launcher.Running shell(String script) {
        return new Launcher(folder)
                .spawn(List.of(
                        "bash",
                        "-eo",
                        "pipefail",
                        "-c",
                        "cd; PATH=$0:$PATH\n" + script,
                        Path.of("").toAbsolutePath().toString()));
    }

    /** Leaves a set that has one of everything. */
    private void fill(Launcher turnlog, Path home) throws IOException {
        Script edited = Script.legacy(1).turn("rm -rf data on TICKET-123456", "Done");

        var recent = new ArrayList<>(List.of(
                edited,
                Script.legacy(2).start().user("left running"),
                Script.legacy(3).turns("erased")));
        IntStream.range(10, 40).forEach(i -> recent.add(new Story(i, new Random(i)).rollout));
        recent.forEach(rollout -> rollout.write(home));
        Script.write(Script.legacy(5).path(home), "no rollout\n".getBytes(UTF_8));
        Files.writeString(
                home.resolve("history.jsonl"),
                Stream.of(1, 3)
                        .map(i -> Json.object()
                                        .put("session_id", Script.id(i))
                                        .put("ts", 1)
                                        .put("text", i == 1 ? "recalled" : "erased")
                                + "\n")
                        .collect(Collectors.joining()));
        Saved.of(edited, "Saved", "Done").write(home.resolve("saved"));
        new ClaudeScript(1).turn("a", "A").write(home);
        Object[] backfill = {
            "backfill",
            "--final",
            "--codex-home",
            home,
            "--claude-home",
            home,
            "--snapshots",
            home.resolve("saved"),
            "--label",
            "owner=kim",
            "--host-name",
            "zoo",
            "--redact-pattern",
            "TICKET-\\d+",
            "--audit-retention",
            "90d"
        };
        turnlog.ok(backfill);
        Script.legacy(1).turn("ls", "Done").write(home);
        turnlog.ok(backfill);
        turnlog.ok("backfill", "--codex-home", home, "--host-name", "aviary");
        turnlog.ok("erase", Script.id(3), "--yes");
    }

    @Test
    void aRunningEmbeddedSetWhoseFilesAreGoneGoesToThreeBrokers(@TempDir Path servers) throws Exception {
        var one = new Launcher(folder);
        Path home = folder.resolve("home");
        fill(one, home);
        Utils.delete(home.toFile());
        String[] steps = Files.readString(Path.of("docs/operations.md"))
                .split("## Backup\n", -1)[1]
                .split("```(sh)?\n", -1)[1]
                .split("\n", -1);
        try (Launcher.Running run = one.start("run", "--codex-home", Files.createDirectory(home))
                        .awaitErr("Following");
                var brokers = new Brokers(servers, 3, "PLAINTEXT", "");
                Cluster cluster = brokers.connect(Map.of())) {
            List<String> before = readings(one);
            assertThat(before).noneMatch(String::isEmpty);
            assertThat(before.get(0)).contains("\"revision\":1", "interrupted");
            assertThat(shell(steps[0]).status()).isZero();
            assertThat(run.stop()).isZero();
            assertThat(Files.getPosixFilePermissions(folder.resolve("history.backup")))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));

            String load = "exec " + steps[1].replace("24", "3").replace("kafka:9092", brokers.address())
                    + " -X consumer.session.timeout.ms=6000 -X producer.transaction.timeout.ms=8000";
            try (Launcher.Running killed = shell(load)) {
                Wait.until(() -> !killed.process().isAlive()
                        || (cluster.describe(Topic.AUDIT).isPresent() && new ProcessorGroup(cluster).members() > 0));
            }
            Launcher.Running loaded = shell(load);
            assertThat(loaded.status()).as(loaded.err()).isZero();

            var many = new Launcher(servers).with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address());
            assertThat(readings(many)).isEqualTo(before);
            assertThat(cluster.partitionCount(Topic.HISTORY)).isEqualTo(3);
            assertThat(AuditLog.retention(cluster))
                    .isEqualTo("" + Duration.ofDays(90).toMillis());
            assertThat(shell(load))
                    .satisfies(
                            again -> assertThat(again.status()).isEqualTo(1),
                            again -> assertThat(again.err()).contains("has data"));

            Script.legacy(3).turns("erased").write(home);
            Script.legacy(6).turn("TICKET-654321", "New").write(home);
            many.ok("backfill", "--codex-home", home);
            assertThat(many.ok("export").out()).contains("New").doesNotContain("TICKET", Script.id(3));
        }
    }

    /** Streams itself notices a store that is ahead of its changelog, so the first set's is the longer one. */
    @Test
    void aDataFoldersStoresAreNotTakenForThoseOfAnotherBroker() throws IOException {
        Connection cluster = Pipeline.newSet();
        var turnlog = new Launcher(folder)
                .with("TURNLOG_TOPIC_PREFIX", cluster.topicPrefix())
                .with("TURNLOG_PARTITIONS", 1);
        Path many = folder.resolve("many");
        Path one = folder.resolve("one");
        IntStream.range(0, 20).forEach(i -> Script.legacy(i).turns("a").write(many));
        Script.legacy(99).turns("b").write(one);

        turnlog.ok("backfill", "--codex-home", many);
        turnlog.ok("backfill", "--codex-home", one, "--bootstrap-servers", cluster.bootstrapServers());
        turnlog.ok("backfill", "--codex-home", one);

        assertThat(turnlog.ok("verify", "--codex-home", many, one).err()).contains("21 agree");
    }

    @Test
    void eachReleasesBackupLoadsAlsoFromAPipeButNotCutOrChanged() throws IOException {
        Path kept = Path.of("src/test/resources/backup-1").toAbsolutePath();
        byte[] whole = Files.readAllBytes(kept);
        byte[] changed = whole.clone();
        changed[whole.length / 2] ^= 1;
        var turnlog = new Launcher(folder);
        for (byte[] bad :
                List.of(Arrays.copyOf(whole, whole.length - 1), Arrays.copyOf(whole, 20), changed, new byte[0])) {
            Launcher.Running refused = turnlog.run("load", Files.write(folder.resolve("bad"), bad));
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.err())
                    .hasLineCount(1)
                    .contains(bad.length == 0 ? "not a backup" : "cut short or has been changed");
        }
        assertThat(folder.resolve(".local/share/turnlog/kafka")).doesNotExist();

        Launcher.Running piped = shell(
                "cat '" + kept
                        + "' | turnlog load -; turnlog backup - | turnlog load - --data-dir second; turnlog export --notes --data-dir second");
        assertThat(piped.status()).as(piped.err()).isZero();
        assertThat(piped.export()).isEqualTo(Rules.ofHome(Path.of("examples/codex-home")));
    }

    @Test
    void aLoadTakesNoTransactionForEachThread() throws Exception {
        var turnlog = new Launcher(folder).with("TURNLOG_PARTITIONS", 1);
        IntStream.range(0, 300).forEach(i -> Script.legacy(i).turns("a").write(folder.resolve("home")));
        turnlog.ok("backfill", "--codex-home", folder.resolve("home"));
        Path notes = Files.writeString(folder.resolve("notes"), "turnlog is not to lose this");
        assertThat(turnlog.run("backup", notes).err()).contains("is no backup");
        assertThat(notes).hasContent("turnlog is not to lose this");
        turnlog.ok("backup", Files.copy(Path.of("src/test/resources/backup-1"), folder.resolve("backup")));
        turnlog.ok("load", folder.resolve("backup"), "--data-dir", folder.resolve("second"));

        try (DataFolder broker =
                        DataFolder.open(folder.resolve("second"), DataFolder.Use.READ, DataFolder.Listening.DEFAULT);
                Cluster set = Cluster.connect(broker.connection())) {
            // Each commit begins a new epoch.
            assertThat(set.admin()
                            .describeProducers(set.partitions(Topic.HISTORY))
                            .all()
                            .get()
                            .values())
                    .flatExtracting(state -> state.activeProducers())
                    .isNotEmpty()
                    .allMatch(producer -> producer.producerEpoch() < 100);
        }
    }

    @Test
    void aReplayChangesThePartitionsAndARetirementKeepsTheAuditAndTheErasures() {
        var turnlog = new Launcher(folder);
        Path home = folder.resolve("home");
        IntStream.range(1, 9).forEach(i -> Script.legacy(i).turns("a").write(home));
        turnlog.ok("backfill", "--codex-home", home);
        assertThat(turnlog.ok("replay", "--to", "wider", "--partitions", 3).err())
                .contains("has 8 threads", "differ from the old set: 0");
        assertThat(turnlog.ok("erase", Script.id(1), "--yes").err()).contains("copies in wider");
        assertThat(turnlog.ok("retire", "turnlog", "--topic-prefix", "wider", "--delete")
                        .err())
                .contains("turnlog erase --yes --topic-prefix wider");
        assertThat(turnlog.ok("audit", "--topic-prefix", "wider").out())
                .hasLineCount(1)
                .contains("erasure", Script.id(1));
        turnlog.ok("erase", "--yes", "--topic-prefix", "wider");
        assertThat(turnlog.ok("export", "--topic-prefix", "wider").out())
                .contains(Script.id(2))
                .doesNotContain(Script.id(1));
        turnlog.ok("verify", "--topic-prefix", "wider", "--codex-home", home);
    }
}
