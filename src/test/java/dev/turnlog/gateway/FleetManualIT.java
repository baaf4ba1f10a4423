package dev.turnlog.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Tar;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator follows {@code docs/fleet.md}, with the small shipper's archive and a real proxy for TLS. */
@Tag("release")
class FleetManualIT {
    @TempDir
    static Path server;

    private static int port;
    private static Launcher.Running run;
    private static Front front;
    private static Launcher turnlog;

    @TempDir
    Path laptop;

    @BeforeAll
    static void start() throws IOException {
        port = Ports.free();
        run = FleetManual.startGateway(server, port);
        front = new Front(server, port);
        turnlog = new Launcher(server);
        assertThat(turnlog.spawn(
                                List.of(
                                        "sh",
                                        "-ec",
                                        "mkdir ~/small; tar -xzf target/turnlog-shipper-*.tar.gz --strip-components 1 -C ~/small"))
                        .status())
                .isZero();
    }

    @AfterAll
    static void stop() throws IOException {
        try (Launcher.Running running = run) {
            front.close();
        }
    }

    private Launcher small() {
        return new Launcher(laptop, server.resolve("small"))
                .with("https_proxy", front.proxyUrl())
                .with("no_proxy", "")
                .with("SSL_CERT_FILE", "");
    }

    private Path home() {
        return laptop.resolve(".codex");
    }

    private Path config() throws IOException {
        Files.createDirectories(laptop.resolve(".claude/projects"));
        return Files.writeString(
                laptop.resolve("turnlog.properties"),
                FleetManual.block("Laptops")
                                .replace("https://" + FleetManual.NAME, front.url)
                                .replace("…", FleetManual.tokenOf("kim"))
                                .replace("/home/kim", laptop.toString())
                        + "host-name=" + laptop.getFileName() + "\n");
    }

    private static void awaitHistory(Script rollout) {
        List<String> expected = Rules.of(rollout).texts();
        Wait.until(() ->
                turnlog.run("export", "--thread", rollout.id).export().texts().equals(expected));
    }

    private static String noise(int seed) {
        return new Random(seed)
                .ints(600_000, 'a', 'z' + 4)
                .mapToObj(c -> c > 'z' ? " " : Character.toString(c))
                .collect(Collectors.joining());
    }

    @Test
    void theSmallArchiveHasNoKafkaAndBringsTheServiceFiles() throws IOException {
        try (DirectoryStream<Path> archives = Files.newDirectoryStream(Path.of("target"), "turnlog-shipper-*.tar.gz");
                Stream<Path> jars = Files.list(server.resolve("small/lib"))) {
            assertThat(Files.size(archives.iterator().next())).isLessThan(15_000_000);
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .isNotEmpty()
                    .noneMatch(name -> name.matches(".*(kafka|rocksdb|lucene).*"));
        }
        assertThat(server.resolve("small/packaging/shipper"))
                .isDirectoryContaining("glob:**.service")
                .isDirectoryContaining("glob:**.plist");
        assertThat(small().run("threads").status()).isEqualTo(2);
    }

    @Test
    void aLaptopLosesNothingToCutRequestsAndAKilledGateway() throws Exception {
        String secret = "ghp_" + Hashes.sha256(new byte[0]).substring(0, 36);
        Script rollout = Script.legacy(1).turn("first", noise(1));
        rollout.write(home());
        Script.legacy(2).turn("my key is " + secret, "Noted").write(home());
        new Script(Script.id(3), false, "{'cwd':'" + laptop.resolve("private/diary") + "'}")
                .turns("dear diary")
                .write(home());
        new ClaudeScript(1).turn("to Claude", "From Claude").write(laptop.resolve(".claude"));
        front.cuts.set(2);
        try (Launcher.Running shipper = small().start("ship", "--config", config(), "--ca-file", front.authority)
                .awaitErr("Shipping to")) {
            awaitHistory(rollout);
            assertThat(front.cuts).hasValue(0);

            run.close();
            rollout.turn("during the outage", noise(2)).append(home());
            shipper.awaitErr("trying again");
            run = FleetManual.startGateway(server, port);
            awaitHistory(rollout);
            assertThat(shipper.stop()).as(shipper.err()).isZero();
            assertThat(shipper.err()).contains("Kept back: 1 thread").doesNotContain(FleetManual.tokenOf("kim"));
        }
        assertThat(turnlog.ok("export").out())
                .contains("my key is", "From Claude")
                .doesNotContain(secret, "diary");
        assertThat(turnlog.ok("threads", "--label", "team=payments", "--json").out())
                .contains(rollout.id);
        turnlog.ok(
                "verify",
                "--codex-home",
                home(),
                "--host-name",
                laptop.getFileName(),
                "--exclude-folder",
                laptop.resolve("private"));
    }

    @Test
    void hugeLinesAndManyFilesFitTheSmallHeap() throws IOException {
        String large = noise(3).repeat(25);
        Script rollout = new Script(Script.id(10), false, "{'instructions':'" + large.substring(0, 4_000_000) + "'}")
                .start()
                .user("look")
                .tool("c", large)
                .say("Seen")
                .complete();
        rollout.write(home());
        var session = new ClaudeScript(10).user(large).say("Read", "end_turn");
        session.write(laptop.resolve(".claude"));
        Files.writeString(
                home().resolve("history.jsonl"),
                Json.object().put("session_id", rollout.id).put("ts", 1).put("text", "語".repeat(1 << 20)) + "\n");
        IntStream.range(1000, 3000).forEach(i -> Script.legacy(i).turns("a").write(home()));
        small().ok("ship", "--once", "--config", config(), "--ca-file", front.authority);
        Wait.untilAsserted(() -> assertThat(
                        turnlog.ok("threads", "--host", laptop.getFileName(), "--status", "completed", "--json")
                                .out()
                                .lines()
                                .count())
                .isEqualTo(2002));
    }

    @Test
    void aTokenGoesOnlyToAGatewayThatIsTrusted() throws IOException {
        Script.legacy(20).turns("a").write(home());
        Launcher.Running untrusted = small().run("ship", "--once", "--config", config());
        assertThat(untrusted.status()).isEqualTo(1);
        assertThat(untrusted.err()).contains("is not trusted", "--ca-file");

        Launcher.Running plain = small().run("ship", "--once", "--config", config(), "--to", "http://gateway.invalid");
        assertThat(plain.status()).isEqualTo(2);
        assertThat(plain.err()).contains("plain HTTP");

        int tunnels = front.tunnels.get();
        Launcher.Running reader = small().with("no_proxy", "localhost")
                .with("TURNLOG_TOKEN", FleetManual.tokenOf("admin"))
                .run(
                        "ship",
                        "--once",
                        "--config",
                        config(),
                        "--ca-file",
                        front.authority,
                        "--to",
                        front.url.replace(FleetManual.NAME, "localhost"));
        assertThat(reader.status()).isEqualTo(1);
        assertThat(reader.err()).contains("shipping needs a token");
        assertThat(front.tunnels).hasValue(tunnels);
        assertThat(turnlog.run("show", Script.id(20)).status()).isEqualTo(1);
    }

    @Test
    void aJobsLastLineUploadsItsHomeAndEndsItsTurn() throws IOException {
        Script rollout = Script.legacy(30).start().user("build").tokens(4200);
        rollout.write(home());
        JsonNode answer = FleetManual.upload(small().with("CURL_CA_BUNDLE", front.authority), home(), front.url);
        assertThat(answer.path("threads")).extracting(JsonNode::asText).containsExactly(rollout.id);
        Wait.untilAsserted(() -> assertThat(
                        turnlog.ok("turns", "--label", "job=7", "--json").out())
                .contains("abandoned"));
        Launcher.Running usage = FleetManual.start(turnlog, FleetManual.block("Whose it is"));
        assertThat(usage.status()).as(usage.err()).isZero();
        assertThat(usage.out()).containsPattern("(?m)^ci .*4,?200");
        turnlog.ok("verify", "--codex-home", home(), "--host-name", "runner-7");
    }

    @Test
    void oldHomesImportWithTheirOwnersAndASilentTurnIsClosed() throws IOException {
        Path archive = laptop.resolve("archive");
        for (int i = 1; i <= 50; i++) {
            Script.legacy(i).turns("a").write(archive.resolve("folder" + i + "/.codex"));
            Script.write(
                    archive.resolve("tar" + i + ".tar.gz"),
                    new Tar()
                            .rollout(".codex", Script.legacy(100 + i).turns("a"))
                            .gzipped());
        }
        Script.legacy(200).start().user("left running").write(archive.resolve("folder1/.codex"));
        var own = new Launcher(laptop);
        Launcher.Running imported =
                FleetManual.start(own, FleetManual.block("Old homes").replace("/archive/", archive + "/"));
        assertThat(imported.status()).as(imported.err()).isZero();
        assertThat(own.ok("export", "--table", "origins").export().lines(""))
                .hasSize(101)
                .extracting(
                        row -> row.path("thread_id").asText(),
                        row -> row.path("owner").asText())
                .contains(tuple(Script.id(50), "folder50"), tuple(Script.id(101), "tar1"));

        assertThat(own.ok("close", "--silent-for", "12h").out()).hasLineCount(1).startsWith(Script.id(200));
        assertThat(own.ok("threads", "--status", "running", "--json").out()).hasLineCount(1);
        own.ok("close", "--silent-for", "12h", "--yes");
        assertThat(own.ok("threads", "--status", "interrupted", "--json").out())
                .hasLineCount(1)
                .contains(Script.id(200));
    }
}
