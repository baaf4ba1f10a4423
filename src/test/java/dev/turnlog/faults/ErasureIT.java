package dev.turnlog.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.model.Connection;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.DiskSearch;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Planted;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code turnlog erase} as an operator runs it. What it leaves is judged by searching every file. */
@Tag("faults")
class ErasureIT {

    private final Planted planted = new Planted(1);
    private final String id = planted.rollout.id;
    private Path data;
    private Path home;
    private Path snapshots;
    private Launcher turnlog;

    @TempDir
    Path folder;

    @BeforeEach
    void prepare() {
        data = folder.resolve("data");
        home = folder.resolve("codex-home");
        snapshots = folder.resolve("snapshots");
        turnlog = new Launcher(folder)
                .with("TURNLOG_DATA_DIR", data)
                .with("TURNLOG_CODEX_HOME", home)
                .with("TURNLOG_SNAPSHOTS", snapshots);
    }

    /** Writes threads for every partition, and returns their export. */
    private Export plantAmongOthers() throws IOException {
        IntStream.range(10, 22)
                .forEach(n -> Script.legacy(n).turns("other " + n).write(home));
        Export others = Rules.ofHome(home);
        planted.write(home, snapshots);
        return others;
    }

    private SortedSet<String> traces() throws IOException {
        return DiskSearch.find(data, Planted.TEXT);
    }

    private void assertThatTheInputGives(Export expected) {
        assertThat(turnlog.ok("replay").err()).doesNotContain("not rebuilt");
        assertThat(turnlog.ok("export", "--notes").export()).isEqualTo(expected);
    }

    @Test
    void noFileOfTheDataFolderKeepsTheTextOnceItsCopiesAndStrayLettersAreErasedToo() throws Exception {
        Export others = plantAmongOthers();
        Script parent = Script.legacy(1).turns("undone " + Planted.TEXT);
        Script fork = Script.copying(2, parent, "{'forked_from_id':'%s'}".formatted(id), true)
                .turns("own");
        fork.write(home);
        Planted.append(home.resolve("history.jsonl"), "{\"text\":\"torn " + Planted.TEXT + "\n");
        Files.writeString(snapshots.resolve("cut.json"), "{\"messages\":[{\"content\":\"" + Planted.TEXT);
        turnlog.ok("backfill");
        turnlog.ok("search", Planted.TEXT);
        Files.writeString(
                data.resolve("logs/turnlog-9.log.0"),
                "a record of thread " + id + " made a rule fail: " + Planted.TEXT);
        assertThat(String.join(" ", traces()))
                .contains(
                        "rollout-events",
                        "snapshots",
                        "prompts",
                        "dead-letters",
                        "history",
                        "set-aside",
                        "content",
                        "calls",
                        "changelog",
                        ".sst",
                        "v4/threads/",
                        "text-index",
                        "thread-index");
        String forkBefore = turnlog.ok("export", "--thread", fork.id).out();

        Launcher.Running listed = turnlog.ok("erase", id);
        assertThat(listed.out())
                .contains(fork.id + "  stays", "history.jsonl", "cut.json")
                .doesNotContain(Planted.TEXT)
                .hasLineCount(4);
        assertThat(listed.err()).contains("Nothing has changed", "--with-copies", "--drop-dead-letters");
        assertThat(turnlog.ok("threads").out()).contains(Planted.TEXT);

        turnlog.ok("erase", id, "--yes");
        assertThat(turnlog.ok("export", "--thread", fork.id).out()).isEqualTo(forkBefore);

        assertThat(turnlog.ok("erase", id, "--with-copies", "--drop-dead-letters", "--yes")
                        .err())
                .contains("Erased 2 threads, and dropped 2 dead letters.");
        assertThat(traces()).isEmpty();

        // The files are still there, and a power cut makes the processors start from nothing.
        turnlog.ok("backfill");
        assertThat(traces()).isEmpty();
        Files.writeString(data.resolve("running"), "an earlier boot");
        assertThat(turnlog.ok("backfill").err()).contains("went down uncleanly");
        assertThatTheInputGives(others);
    }

    @Test
    void besideARunningServerItCleansTheFilesInUseAndCanReship() throws Exception {
        Export others = plantAmongOthers();

        try (Launcher.Running run = turnlog.start("run", "--port", 0).awaitErr("Viewer at");
                Cluster cluster = Cluster.connect(Connection.from(data.resolve("client.properties")));
                var sender = new RecordSender(cluster, false)) {
            sender.post(Topic.ROLLOUT_EVENTS, "no thread", Planted.TEXT.getBytes(UTF_8));
            sender.flush();
            Wait.until(() -> turnlog.run("search", Planted.TEXT).out().contains(id)
                    && turnlog.ok("prompts").out().contains(id));

            turnlog.ok("erase", id, "--drop-dead-letters", "--yes");

            assertThat(traces()).isEmpty();
            assertThat(turnlog.ok("search", "other").out()).contains(Script.id(10));
            assertThatTheInputGives(others);

            turnlog.ok("erase", id, "--reship", "--yes");
            Wait.untilAsserted(
                    () -> assertThat(turnlog.ok("export", "--notes").export()).isEqualTo(Rules.ofHome(home)));
            assertThat(run.stop()).isZero();
        }
    }

    @Test
    void killsLoseNoOtherThreadAndTheNextRunFinishes() throws Exception {
        Export others = plantAmongOthers();
        turnlog.ok("backfill");

        for (int delay : List.of(0, 600, 1500)) {
            try (Launcher.Running killed = turnlog.start("erase", id, "--yes").awaitErr("Gone from the history")) {
                Thread.sleep(delay);
            }
        }
        assertThat(turnlog.ok("status").out()).contains("the erasure of thread " + id + " is not finished");
        turnlog.ok("erase", id, "--yes");

        assertThat(traces()).isEmpty();
        assertThatTheInputGives(others);
    }

    @Test
    void aFolderOfTheFirstReleaseIsErasedFrom() throws Exception {
        assertThat(turnlog.spawn(List.of(
                                "tar",
                                "-xzf",
                                "src/test/resources/released/0.1.0/data.tar.gz",
                                "-C",
                                folder.toString()))
                        .status())
                .isZero();
        String thread = "01a23d41-7c20-7a31-8f52-3b6e1c9d4a70";
        assertThat(String.join(" ", DiskSearch.find(data, "invoice")))
                .contains("rollout-events", "history", "changelog");
        Export expected = Rules.ofHome(home);

        turnlog.ok("erase", thread.substring(0, 8), "--yes");

        assertThat(DiskSearch.find(data, "invoice")).isEmpty();
        assertThat(turnlog.ok("export", "--notes").out().lines())
                .containsExactlyElementsOf(expected.text()
                        .lines()
                        .filter(line -> !line.contains(thread))
                        .toList());
    }

    @Test
    void theTimersCommandExpiresOldThreads() throws Exception {
        planted.write(home, snapshots);
        Script recent = Script.legacy(2);
        recent.now = Instant.now();
        recent.turns("recent").write(home);
        turnlog.ok("backfill");
        Path config = Files.writeString(folder.resolve("settings"), "");
        Object[] command = Files.readString(Path.of("packaging/turnlog-expire.service"))
                .replaceAll("(?s).*ExecStart=\\S+ (.*?) /etc/\\S+.*", "$1 " + config)
                .split(" ");

        assertThat(turnlog.ok(command).out()).startsWith(id).hasLineCount(1);

        assertThat(traces()).isEmpty();
        assertThat(turnlog.ok("backfill").err()).contains(" 0.0 kB sent", "1 thread");
        assertThat(turnlog.ok(command).err()).contains("Erased 0 threads");
    }

    @Test
    void onAClusterTheBrokersRemoveTheBytesWithinTheStatedBound() throws Exception {
        Export others = plantAmongOthers();
        String hurried = """
                log.retention.check.interval.ms=500
                log.initial.task.delay.ms=0
                log.segment.delete.delay.ms=500
                log.cleaner.max.compaction.lag.ms=5000
                log.cleaner.min.cleanable.ratio=1
                """;
        try (var brokers = new Brokers(folder, 1, "PLAINTEXT", hurried);
                Cluster cluster = brokers.connect(Map.of())) {
            turnlog.with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address());
            Object[] standing = {"process", "--standby-replicas", 1, "-X", "probing.rebalance.interval.ms=60000"};
            try (Launcher.Running one = turnlog.start(standing).awaitErr("Processing");
                    Launcher.Running two = new Launcher(folder)
                            .with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address())
                            .with("TURNLOG_DATA_DIR", data.resolve("second"))
                            .start(standing)
                            .awaitErr("Processing")) {
                turnlog.ok("backfill");

                assertThat(turnlog.ok("erase", id, "--yes").err())
                        .contains("left to the log cleaner", "once 5 s have passed")
                        .doesNotContain("refuses");
                Thread.sleep(5000);
                turnlog.ok("erase", "--yes");

                Wait.untilAsserted(() -> assertThat(DiskSearch.find(folder.resolve("broker0"), Planted.TEXT))
                        .isEmpty());
                assertThatTheInputGives(others);
                assertThat(List.of(one.stop(), two.stop())).containsOnly(0);
            }
            assertThat(traces()).as("the stores and their standby copies").isEmpty();
            var input = new ConfigResource(ConfigResource.Type.TOPIC, cluster.name(Topic.ROLLOUT_EVENTS));
            assertThat(Cluster.await(cluster.admin()
                                    .describeConfigs(List.of(input))
                                    .all())
                            .get(input)
                            .get("segment.ms")
                            .isDefault())
                    .isTrue();
        }
    }

    @Test
    void aWrongCallGetsOneLine() throws Exception {
        plantAmongOthers();
        turnlog.ok("backfill");
        for (String call : List.of(
                "erase",
                "erase a --older-than 9d",
                "erase --reship --yes",
                "erase --older-than soon",
                "erase --older-than 2999-01-01")) {
            Launcher.Running refused = turnlog.run((Object[]) call.split(" "));
            assertThat(refused.status()).as(call).isEqualTo(2);
            assertThat(refused.err()).hasLineCount(1);
        }
        assertThat(turnlog.run("erase", id, "missing", "--yes").err())
                .contains("there is no thread missing")
                .hasLineCount(1);
        assertThat(turnlog.run("erase", "019b", "--yes").err())
                .contains("13 threads start with")
                .hasLineCount(1);
        turnlog.ok("replay", "--to", "other");
        assertThat(turnlog.run("erase", id, "--yes").err())
                .contains("the set other has the same input")
                .hasLineCount(1);
        assertThat(turnlog.ok("threads").out()).contains(Planted.TEXT);
    }

    @Test
    void aReshippedThreadReturnsMaskedAndNoFileKeepsItsSecret() throws Exception {
        plantAmongOthers();
        turnlog.ok("backfill");
        int messages = turnlog.ok("export").export().texts().size();
        turnlog.ok("backfill", "--redact-pattern", Planted.TEXT.replaceFirst(".", "[$0]"));
        assertThat(turnlog.ok("secrets").out()).contains(id, "rollout-events");

        assertThat(turnlog.run("erase", id, "--reship", "--yes").err()).contains("no running shipper", "--force");
        turnlog.ok("erase", id, "--reship", "--force", "--yes");
        turnlog.ok("backfill");

        assertThat(traces()).isEmpty();
        assertThat(turnlog.ok("secrets").out()).doesNotContain(id);
        assertThat(turnlog.ok("export").export().texts()).hasSize(messages);
        turnlog.ok("verify");
    }
}
