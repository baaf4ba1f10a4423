package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Table;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Acls;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.DiskSearch;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Planted;
import dev.turnlog.testing.Released;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Secrets;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** This release against the real release 0.1.0. */
@Tag("upgrade")
class UpgradeIT {
    private static final String HOMES = "src/test/resources/corpus";

    @TempDir
    Path folder;

    /** Copies the whole corpus into one Codex home and one snapshot folder. */
    private Path corpus() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(HOMES))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Matcher inside = Pattern.compile("/((codex-home|snapshots)/.*)").matcher(file.toString());
                if (inside.find()) {
                    Path copy = folder.resolve("files").resolve(inside.group(1));
                    Files.createDirectories(copy.getParent());
                    Files.write(copy, Files.readAllBytes(file), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                }
            }
        }
        return folder.resolve("files/codex-home");
    }

    private static Map<String, String> fingerprint(Path data) throws IOException {
        try (Stream<Path> files = Files.walk(data)) {
            return files.collect(Collectors.toMap(
                    Path::toString,
                    file -> file.toFile().length() + " " + file.toFile().lastModified()));
        }
    }

    @Test
    void aReleasedDataFolderIsRebuiltWithoutItsFilesAndThenRefusedByTheRelease() throws IOException {
        Path data = folder.resolve("data");
        Launcher released = Released.FIRST.launcher(folder).with("TURNLOG_DATA_DIR", data);
        Launcher current = new Launcher(folder).with("TURNLOG_DATA_DIR", data);
        Path home = corpus();
        Path snapshots = home.resolveSibling("snapshots");
        Script open =
                Script.legacy(1).turns("a").start().user("go").say("Looking.").call("c1", "sleep 9");
        int whole = open.bytes().length;
        byte[] all =
                open.result("c1", "woke é".repeat(50)).say("Done.").complete().bytes();
        released.ok("backfill", "--codex-home", home, "--snapshots", snapshots);
        try (Launcher.Running run = released.start("run", "--codex-home", home, "--snapshots", snapshots)
                .awaitErr("Following")) {
            Script.write(open.path(home), Arrays.copyOf(all, whole + 200));
            Wait.until(() -> released.run("export", "--thread", open.id).out().contains("sleep 9"));
        }
        Export before = current.ok("export", "--notes").export();
        var fresh = new Launcher(folder).with("TURNLOG_DATA_DIR", folder.resolve("fresh"));
        fresh.ok("backfill", "--codex-home", home, "--snapshots", snapshots);
        Path away = Files.move(home.getParent(), folder.resolve("away"));

        Path empty = Files.createDirectories(folder.resolve("empty/sessions")).getParent();
        current.ok("backfill", "--codex-home", empty);
        for (String view : List.of("canonical", "native")) {
            assertThat(current.ok("export", "--notes", "--view", view).out())
                    .isEqualTo(fresh.ok("export", "--notes", "--view", view).out());
        }
        assertThat(current.ok("export", "--table", Table.ORIGINS).export().lines(""))
                .extracting(
                        row -> row.path("thread_id").asText(),
                        row -> row.path("is_first").asBoolean())
                .isNotEmpty()
                .isEqualTo(fresh.ok("export", "--table", Table.ORIGINS).export().lines("").stream()
                        .map(row -> tuple(row.path("thread_id").asText(), true))
                        .toList());
        for (Table<?> table :
                Table.ALL.stream().filter(promised -> promised != Table.ORIGINS).toList()) {
            assertThat(current.ok("export", "--table", table).out())
                    .isNotEmpty()
                    .isEqualTo(fresh.ok("export", "--table", table).out());
        }
        assertThat(current.ok("export", "--notes").export().withoutRowFields())
                .as("the mended rules show")
                .isNotEqualTo(before.withoutRowFields());

        Map<String, String> upgraded = fingerprint(data);
        for (List<Object> command :
                List.<List<Object>>of(List.of("export"), List.of("backfill", "--codex-home", empty))) {
            Launcher.Running refused = released.run(command.toArray());
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.err()).contains("written by a newer turnlog");
        }
        assertThat(fingerprint(data)).isEqualTo(upgraded);

        Files.move(away, home.getParent());
        // Under new rules for secrets, snapshots are sent once more.
        current.ok("backfill", "--codex-home", empty, "--snapshots", snapshots);
        open.append(home);
        assertThat(current.ok("backfill", "--codex-home", home, "--snapshots", snapshots)
                        .err())
                .contains(Terminal.bytes(all.length - whole - 200) + " sent")
                .doesNotContain("Rebuilding");
        assertThat(current.ok("export", "--notes").export()).isEqualTo(Rules.ofHome(home));
    }

    @Test
    void releasedShippersAndProgramsWorkWithThisProcessorUnderTheReleasedAcls() throws Exception {
        Launcher released = Released.FIRST.launcher(folder);
        var ports = new HashMap<String, Integer>();
        for (String role : List.of("ship", "process", "read", "library")) {
            ports.put(role, Ports.free());
        }
        BiFunction<String, String, Object[]> as = (role, words) -> Stream.concat(
                        Stream.of(words.split(" ")),
                        Stream.of(
                                "--bootstrap-servers",
                                "127.0.0.1:" + ports.get(role),
                                "--data-dir",
                                folder.resolve("data/" + role)))
                .toArray();
        // What the released manual asks for besides its table: a consumer's own group, and the rights of a thread
        // store.
        String more = """
                | `read` | group | `*` | Read |
                | `library` | topic | `turnlog.rollout-events`, `turnlog.hosts` | Read, Write, DescribeConfigs |
                | `library` | topic | `turnlog.files`, `turnlog.history`, `turnlog.set-aside`, `turnlog.content` | Read, DescribeConfigs |
                | `library` | topic | `turnlog.settings` | Read |
                """;
        Path home = corpus();
        String ship = "ship --once --codex-home " + home + " --snapshots " + home.resolveSibling("snapshots");
        try (Brokers brokers = Brokers.withRoles(folder, ports);
                Cluster cluster = brokers.connect(Map.of())) {
            Cluster.await(cluster.admin()
                    .createAcls(Acls.in(Files.readString(Released.FIRST.home.resolve("docs/operations.md")) + more))
                    .all());
            var group = new ProcessorGroup(cluster);
            try (Launcher.Running old =
                    released.start(as.apply("process", "process")).awaitErr("Processing")) {
                released.ok(as.apply("ship", ship));
                Wait.until(() -> group.lag(group.inputEnds()) == 0);
                String before = released.ok(as.apply("read", "export")).out();
                Object[] next = as.apply("process", "process");
                next[next.length - 1] = folder.resolve("data/next");
                try (Launcher.Running current =
                                new Launcher(folder).start(next).awaitErr("processors of another release");
                        Launcher.Running tail = new Launcher(folder)
                                .start(as.apply("read", "tail --json"))
                                .awaitErr("Following")) {
                    assertThat(group.hostsWithOtherRules()).hasSize(1);
                    assertThat(released.ok(as.apply("read", "export")).out()).isEqualTo(before);
                    assertThat(SetStatus.read(cluster).partitions()).isEmpty();
                    assertThat(old.stop()).isZero();

                    Wait.until(() -> SetStatus.read(cluster).isSettled(4));
                    Script.legacy(1).turn("after the upgrade", "Still here.").write(home);
                    Launcher last = Released.SECOND.launcher(folder);
                    last.ok(as.apply("ship", ship));
                    Export expected = Rules.ofHome(home);
                    Wait.untilAsserted(() -> assertThat(new Launcher(folder)
                                    .ok(as.apply("read", "export --notes"))
                                    .export())
                            .isEqualTo(expected));

                    Wait.until(() -> tail.out().contains("Still here."));
                    Export earlier = new Export(before);
                    assertThat(tail.export().lines("message"))
                            .filteredOn(message -> message.path("role").asText().equals("user"))
                            .as("a consumer sees only the messages that differ")
                            .hasSizeBetween(1, earlier.lines("message").size() / 10);
                    assertThat(tail.export().lines("reset")).isEmpty();
                    theLibraryAndTheNodeConsumerWork(ports);
                    aReaderWithNoRightToTheTablesReadsTheHistory(as, expected);

                    last.ok(as.apply("ship", ship + " --host-name old-host"));

                    new Launcher(folder).ok(as.apply("ship", ship));
                    assertThat(new Launcher(folder)
                                    .ok(as.apply("read", "status"))
                                    .out()
                                    .lines()
                                    .filter(line -> line.contains("Too old:")))
                            .singleElement()
                            .asString()
                            .contains("old-host");
                    assertThat(current.stop()).isZero();
                }
            }
        }
    }

    @Test
    void anErasureSaysThatItCannotBeSureOfAnOldShipperAndRemovesWhatThatSends() throws Exception {
        Path home = folder.resolve("codex-home");
        Path snapshots = folder.resolve("snapshots");
        Planted planted = new Planted(1).write(home, snapshots);
        String id = planted.rollout.id;
        Script.legacy(2).turns("kept").write(home);
        Planted.prompt(home, Script.id(2), "kept");

        try (var brokers = new Brokers(folder, 1, "PLAINTEXT", "");
                Cluster cluster = brokers.connect(Map.of())) {
            Launcher released = Released.SECOND.launcher(folder).with("TURNLOG_DATA_DIR", folder.resolve("old"));
            Launcher current = new Launcher(folder).with("TURNLOG_DATA_DIR", folder.resolve("new"));
            Stream.of(released, current)
                    .forEach(each -> each.with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address())
                            .with("TURNLOG_CODEX_HOME", home)
                            .with("TURNLOG_SNAPSHOTS", snapshots));
            released.ok("backfill");

            try (Launcher.Running processor = current.start("process").awaitErr("Processing");
                    Launcher.Running server =
                            released.start("serve", "--port", 0).awaitErr("Serving")) {
                try (Launcher.Running shipper = released.start("ship").awaitErr("Shipping")) {
                    Wait.until(() -> current.ok("status").out().contains(" idle "));
                    assertThat(current.ok("erase", id, "--yes").err()).contains("cannot be sure", "is too old");
                    assertThat(shipper.stop()).isZero();
                }
                assertThat(released.ok("ship", "--once").err()).contains(" 0.0 kB sent");
                assertThat(released.ok("export").export().texts()).containsExactly("kept", "KEPT");

                planted.rollout.raw("\n").turns("late").append(home);
                Planted.prompt(home, id, "late");
                released.ok("ship", "--once");
                Wait.untilAsserted(() -> assertThat(current.ok("status").out())
                        .contains("more of the erased thread " + id + " was shipped"));
                assertThat(current.ok("prompts").out() + current.ok("export").out())
                        .doesNotContain(id);
                current.ok("erase", "--yes");
                assertThat(current.ok("status").out()).doesNotContain("Erasure:");
                assertThat(TopicScan.table(cluster, Topic.ROLLOUT_EVENTS, (key, value) -> true))
                        .doesNotContainKey(id);

                current.ok("erase", id, "--reship", "--yes");
                current.ok("ship", "--once");
                Wait.untilAsserted(() ->
                        assertThat(current.ok("export", "--notes").export()).isEqualTo(Rules.ofHome(home)));
                assertThat(List.of(server.stop(), processor.stop())).containsOnly(0);
            }
        }
    }

    private void aReaderWithNoRightToTheTablesReadsTheHistory(
            BiFunction<String, String, Object[]> as, Export expected) {
        var turnlog = new Launcher(folder);
        assertThat(turnlog.ok(as.apply("library", "export")).export().texts()).containsAll(expected.texts());
        assertThat(turnlog.ok(as.apply("library", "threads")).out()).contains("after the upgrade");
        assertThat(turnlog.ok(as.apply("library", "search upgrade")).out()).contains("«upgrade»");
        assertThat(turnlog.run(as.apply("library", "calls")).err())
                .contains("On a cluster with ACLs")
                .hasLineCount(1);
    }

    private void theLibraryAndTheNodeConsumerWork(Map<String, Integer> ports) {
        var shell = new Launcher(folder);
        Launcher.Running tour = shell.spawn(List.of(
                "java",
                "-cp",
                Path.of("target/lib").toAbsolutePath() + "/*",
                Released.FIRST.home + "/examples/library/src/main/java/example/Tour.java",
                "127.0.0.1:" + ports.get("library")));
        assertThat(tour.status()).as(tour.err()).isZero();
        assertThat(tour.out()).isEqualTo("user: Is it on?\nassistant: It is on.\n");
        try (Launcher.Running node = shell.spawn(List.of(
                "node",
                Path.of("examples/node/consume.mjs").toAbsolutePath().toString(),
                "127.0.0.1:" + ports.get("read")))) {
            Wait.until(() -> !node.process().isAlive()
                    || Stream.of("It is on.", "Still here.", "There are 14 routes.")
                            .allMatch(node.out()::contains));
            assertThat(node.process().isAlive()).as(node.err()).isTrue();
        }
    }

    @Test
    void whatTheSecondReleaseLeftUnmaskedIsMaskedAndWhatItExpiredStaysAwayThroughARepair() throws Exception {
        Path home = folder.resolve("codex-home");
        Path snapshots = folder.resolve("snapshots");
        Path data = folder.resolve("data");
        Secrets.Secret secret = Secrets.of("github-token", 1);
        new Planted(1).write(home, snapshots);
        Script recent = Script.legacy(2);
        recent.now = Instant.now();
        recent.turn("a", secret.text()).write(home);
        Launcher released = Released.SECOND.launcher(folder);
        Launcher current = new Launcher(folder);
        Stream.of(released, current)
                .forEach(each -> each.with("TURNLOG_DATA_DIR", data)
                        .with("TURNLOG_CODEX_HOME", home)
                        .with("TURNLOG_SNAPSHOTS", snapshots));
        released.ok("backfill", "--no-redact");
        released.ok("erase", "--older-than", "30d", "--yes");

        assertThat(current.ok("backfill").err()).contains("--no-redact", "`turnlog secrets`");
        assertThat(current.ok("export").out())
                .contains("[redacted:github-token]")
                .doesNotContain(secret.core());
        Files.writeString(data.resolve("running"), "an earlier boot");
        current.ok("backfill");
        assertThat(DiskSearch.find(data, Planted.TEXT)).isEmpty();
        assertThat(current.ok("export").out()).contains(recent.id).doesNotContain(secret.core());
        assertThat(released.run("export").err()).contains("newer turnlog");
    }
}
