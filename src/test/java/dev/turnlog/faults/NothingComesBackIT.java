package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Connection;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.broker.PowerCut;
import dev.turnlog.streams.Changelog;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.DiskSearch;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Planted;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Secrets;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was erased or done stays so, however the set's output is made anew. */
@Tag("faults")
class NothingComesBackIT {
    @TempDir
    Path folder;

    private Path home;
    private Path snapshots;
    private Path data;
    private Launcher turnlog;

    @BeforeEach
    void prepare() throws IOException {
        home = folder.resolve("home");
        snapshots = Files.createDirectory(folder.resolve("snapshots"));
        data = folder.resolve("data");
        turnlog = new Launcher(folder)
                .with("TURNLOG_CODEX_HOME", home)
                .with("TURNLOG_SNAPSHOTS", snapshots)
                .with("TURNLOG_DATA_DIR", data)
                .with("TURNLOG_PARTITIONS", 1);
    }

    private static Script recent(int number) {
        Script script = Script.legacy(number);
        script.now = Instant.now();
        return script;
    }

    private void cutPower() throws IOException {
        Files.writeString(data.resolve("running"), "an earlier boot");
    }

    /** Each finished turn's key, and whether it has the header. */
    private Map<String, Boolean> finishedTurns(String prefix) throws IOException {
        var turns = new TreeMap<String, Boolean>();
        try (DataFolder broker = DataFolder.open(data, DataFolder.Use.READ, DataFolder.Listening.DEFAULT);
                Cluster set = Cluster.connect(broker.connection().withTopicPrefix(prefix))) {
            TopicScan.toEnd(set, set.partitions(Topic.FINISHED_TURNS), record -> {
                if (record.value() != null) {
                    assertThat(turns.put(record.key(), record.headers().lastHeader("rebuilt") != null))
                            .as("it comes once")
                            .isNull();
                }
            });
        }
        return turns;
    }

    @Test
    void anExpiredThreadAndItsPromptsReturnOnlyWhenItsFileGrows() throws Exception {
        Planted old = new Planted(1).write(home, snapshots);
        recent(2).turns("stays").write(home);
        turnlog.ok("backfill");
        turnlog.ok("erase", "--older-than", "30d", "--yes");

        turnlog.ok("backfill", "--host-name", "another");
        assertGone();
        cutPower();
        turnlog.ok("backfill");
        assertGone();
        assertThat(turnlog.ok("audit").out()).as("a repair keeps the audit").contains("erasure", old.rollout.id);
        turnlog.ok("replay", "--to", "second");
        turnlog.with("TURNLOG_TOPIC_PREFIX", "second").ok("backfill");
        assertGone();
        turnlog.ok("backup", folder.resolve("backup"));
        turnlog.with("TURNLOG_TOPIC_PREFIX", "third").ok("load", folder.resolve("backup"));
        turnlog.ok("backfill");
        assertGone();

        old.rollout.turns("goes on").append(home);
        turnlog.ok("backfill");
        assertThat(turnlog.ok("export", "--view", "native").out()).contains(Planted.TEXT, "goes on");
        assertThat(turnlog.ok("prompts").out()).contains(Planted.TEXT);

        // Now only the input can give it back.
        String whole = turnlog.ok("export").out();
        Files.delete(old.rollout.path(home));
        Utils.delete(snapshots.toFile());
        Files.createDirectory(snapshots);
        cutPower();
        turnlog.ok("backfill");
        assertThat(turnlog.ok("export").out()).isEqualTo(whole);
    }

    private void assertGone() throws IOException {
        assertThat(turnlog.ok("export").out()).contains("stays").doesNotContain(Planted.TEXT);
        assertThat(DiskSearch.find(data, Planted.TEXT)).isEmpty();
    }

    @Test
    void turnsThatHadEndedCarryTheHeaderInATopicThatIsMadeAnew() throws Exception {
        Script first = Script.legacy(1).turns("a");
        first.write(home);
        turnlog.ok("backfill");
        first.turns("after the cut").append(home);
        // This one ended while the broker ran, and the cut took all of its records.
        Instant booted = PowerCut.bootTime();
        Script lost = Script.legacy(2);
        lost.now = booted.minusSeconds(600);
        lost.turns("lost").write(home);
        cutPower();
        Files.setLastModifiedTime(data.resolve("running"), FileTime.from(booted.minusSeconds(3600)));

        turnlog.ok("backfill");
        assertThat(finishedTurns("turnlog"))
                .isEqualTo(Map.of(first.id + "/t1", true, first.id + "/t2", false, lost.id + "/t1", true));
        turnlog.ok("replay", "--to", "second");
        assertThat(finishedTurns("second")).hasSize(3).doesNotContainValue(false);
    }

    @Test
    void noReaderGetsAPartOfTheHistoryDuringARepair() throws Exception {
        IntStream.rangeClosed(1, 300)
                .forEach(number -> Script.legacy(number).turns("a", "b").write(home));
        turnlog.ok("backfill");
        Connection address = Connection.from(data.resolve("client.properties"));
        cutPower();
        try (Launcher.Running run = turnlog.start("run").awaitErr("uncleanly")) {
            Wait.until(() -> {
                try (HistoryReader reader = HistoryReader.connect(address)) {
                    assertThat(reader.threads()).hasSize(300);
                    return true;
                } catch (Cluster.Unreachable repairing) {
                    return false;
                }
            });
            assertThat(run.awaitErr("Following").stop()).isZero();
        }
    }

    @Test
    void reshippingSkipsWhatNoRunningShipperCouldSendAgain() throws Exception {
        Secrets.Secret secret = Secrets.of("github-token", 1);
        List<Script> threads = IntStream.rangeClosed(1, 4)
                .mapToObj(number -> Script.legacy(number).turn("rm -rf " + number, secret.text()))
                .toList();
        threads.forEach(thread -> thread.write(home));
        Path saved = Saved.of(threads.get(3), "rm -rf 4", "saved").write(snapshots);
        turnlog.ok("backfill", "--no-redact");
        Files.delete(threads.get(1).path(home));
        Files.writeString(
                threads.get(2).path(home),
                Files.readString(threads.get(2).path(home)).replace("rm -rf", "ls -la"));
        Files.delete(saved);
        assertThat(turnlog.ok("erase", Script.id(1), "--reship", "--yes").err())
                .contains("is skipped: no running shipper", "Erased 0 threads");

        try (Launcher.Running run = turnlog.start("run", "--redact").awaitErr("Masked: ")) {
            Wait.until(() -> turnlog.ok("export").out().contains("ls -la"));
            assertThat(turnlog.ok("erase", Script.id(1), Script.id(2), Script.id(3), Script.id(4), "--reship", "--yes")
                            .err())
                    .contains(
                            Script.id(2) + " is skipped: no running shipper",
                            Script.id(3) + " is skipped: it has an earlier revision",
                            Script.id(4) + " is skipped: no running shipper",
                            "Erased 1 thread.");
            Wait.until(() -> turnlog.ok("export").export().lines("thread").size() == 4);
            assertThat(turnlog.ok("secrets").out()).doesNotContain(Script.id(1)).contains(Script.id(2));

            turnlog.ok("erase", Script.id(2), Script.id(3), Script.id(4), "--reship", "--force", "--yes");
            Wait.until(() -> turnlog.ok("export").export().lines("thread").size() == 3);
            assertThat(run.stop()).isZero();
        }
        assertThat(DiskSearch.find(data, secret.core())).isEmpty();
        assertThat(turnlog.ok("restore", Script.id(1), "--codex-home", home).out())
                .startsWith("kept");
    }

    @Test
    void aProcessorThatMissedAnErasureDoesNotKeepTheText() throws Exception {
        try (var brokers = new Brokers(folder, 1, "PLAINTEXT", "");
                Cluster cluster = brokers.connect(Map.of())) {
            new Planted(1).write(home, snapshots);
            Script other = Script.legacy(2).turns("stays");
            other.write(home);
            turnlog.with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address());
            Path away = folder.resolve("away");
            turnlog.ok("backfill", "--data-dir", away);
            assertThat(DiskSearch.find(away, Planted.TEXT)).isNotEmpty();
            turnlog.ok("erase", Script.id(1), "--yes");

            var changelog = new TopicPartition(Changelog.name(cluster), 0);
            Brokers.configure(
                    cluster,
                    changelog.topic(),
                    Map.of("segment.ms", "100", "min.cleanable.dirty.ratio", "0", "delete.retention.ms", "0"));
            Wait.until(() -> {
                other.turns("more").append(home);
                turnlog.ok("backfill");
                var keys = new ArrayList<String>();
                TopicScan.toEnd(cluster, List.of(changelog), record -> keys.add(record.key()));
                return keys.stream().noneMatch(key -> key.startsWith(Script.id(1)));
            });
            Brokers.configure(cluster, changelog.topic(), Map.of("delete.retention.ms", "604800000"));

            other.turns("last").append(home);
            turnlog.ok("backfill", "--data-dir", away);
            assertThat(DiskSearch.find(away, Planted.TEXT)).isEmpty();
            assertThat(turnlog.ok("export").out()).contains("last").doesNotContain(Planted.TEXT);
        }
    }
}
