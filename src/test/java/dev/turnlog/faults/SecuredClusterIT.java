package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Acls;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker that demands SASL and grants exactly the table in docs/operations.md. */
@Tag("faults")
class SecuredClusterIT {
    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\"";

    @TempDir
    Path folder;

    private Launcher as(String role, String password, Brokers brokers) {
        return new Launcher(folder)
                .with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address())
                .with("TURNLOG_DATA_DIR", folder.resolve("data/" + role))
                .with("TURNLOG_KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT")
                .with("TURNLOG_KAFKA_SASL_MECHANISM", "PLAIN")
                .with("TURNLOG_KAFKA_SASL_JAAS_CONFIG", LOGIN.formatted(role, password) + ";")
                .with("TURNLOG_JAVA_OPTS", "-Dturnlog.log=INFO");
    }

    @Test
    void eachRoleWorksWithItsDocumentedRightsAndAShipperCannotReadTheHistory() throws Exception {
        String settings = """
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                listener.name.client.plain.sasl.jaas.config=%s user_root="hunter22" user_ship="hunter22" user_gateway="hunter22" user_serve="hunter22" user_process="hunter22" user_read="hunter22" user_erase="hunter22";
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:root;User:ANONYMOUS
                """.formatted(LOGIN.formatted("root", "hunter22"));
        try (var brokers = new Brokers(folder, 1, "SASL_PLAINTEXT", settings);
                Cluster cluster = brokers.connect(Map.of(
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        LOGIN.formatted("root", "hunter22") + ";"))) {
            Cluster.await(cluster.admin()
                    .createAcls(Acls.in(Files.readString(Path.of("docs/operations.md"))))
                    .all());
            try (Launcher.Running processor =
                    as("process", "hunter22", brokers).start("process").awaitErr("Processing")) {
                as("ship", "hunter22", brokers)
                        .ok(
                                "ship",
                                "--once",
                                "--codex-home",
                                "examples/codex-home",
                                "--snapshots",
                                "examples/snapshots");
                Wait.untilAsserted(() -> assertThat(as("read", "hunter22", brokers)
                                .ok("export", "--notes")
                                .export())
                        .isEqualTo(Rules.ofHome(Path.of("examples/codex-home"))));
                assertThat(as("read", "hunter22", brokers)
                                .ok("search", "invoice")
                                .out())
                        .contains("«invoice»");
                assertThat(as("read", "hunter22", brokers).ok("status").out()).contains("4 threads");
                assertThat(as("read", "hunter22", brokers)
                                .ok("erase", "01a23d41")
                                .out())
                        .contains("6 messages");
                assertThat(as("erase", "hunter22", brokers)
                                .ok("erase", "01a23d41", "--yes")
                                .err())
                        .contains("Erased 1 thread", "24 hours")
                        .doesNotContain("refuses");
                assertThat(as("read", "hunter22", brokers).ok("status").out())
                        .contains("3 threads")
                        .doesNotContain("Erasure:");
                shipThroughAGateway(brokers);
                serveOnlyWithTheRightToAudit(brokers);
                assertThat(processor.stop()).isZero();
            }
            assertThat(as("ship", "hunter22", brokers).run("export").err())
                    .containsIgnoringCase("authoriz")
                    .hasLineCount(1);
            assertThat(as("read", "wrong-one", brokers).run("export").err())
                    .contains("Authentication failed")
                    .hasLineCount(1);
            assertThat(as("read", "x\" hunter22 \"", brokers).run("export").err())
                    .doesNotContain("hunter22")
                    .hasLineCount(1);
        }
        try (Stream<Path> files = Files.walk(folder.resolve("data"))) {
            assertThat(files.filter(file -> file.toString().contains(".log.")))
                    .isNotEmpty()
                    .allSatisfy(log -> assertThat(Files.readString(log).contains("hunter22"))
                            .as(log.toString())
                            .isFalse());
        }
    }

    private void shipThroughAGateway(Brokers brokers) throws IOException {
        int port = Ports.free();
        String token = UUID.randomUUID().toString();
        Path tokens = Files.writeString(
                folder.resolve("tokens"),
                Script.json("{'kim':{'token':'%s','scope':'ship'}}".formatted(token))
                        .toString());
        Script.legacy(1).turns("through").write(folder.resolve("laptop"));
        try (Launcher.Running gateway = as("gateway", "hunter22", brokers)
                .start("gateway", "--port", port, "--token-file", tokens)
                .awaitErr("Taking input")) {
            new Launcher(folder)
                    .with("TURNLOG_TOKEN", token)
                    .ok(
                            "ship",
                            "--once",
                            "--final",
                            "--to",
                            "http://127.0.0.1:" + port,
                            "--codex-home",
                            folder.resolve("laptop"));
            Wait.untilAsserted(() -> assertThat(
                            as("read", "hunter22", brokers).ok("export").out())
                    .contains("THROUGH"));
            assertThat(gateway.stop()).isZero();
        }
    }

    private void serveOnlyWithTheRightToAudit(Brokers brokers) throws Exception {
        String token = UUID.randomUUID().toString();
        int port = Ports.free();
        Object[] serve = {"serve", "--port", port, "--token-file", Files.writeString(folder.resolve("token"), token)};
        Launcher.Running refused = as("read", "hunter22", brokers).run(serve);
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("the right to write to the topic turnlog.audit");
        try (Launcher.Running server =
                as("serve", "hunter22", brokers).start(serve).awaitErr("Serving")) {
            var request = HttpRequest.newBuilder(
                            URI.create("http://127.0.0.1:" + port + "/api/threads/" + Script.id(1)))
                    .header("Authorization", "Bearer " + token)
                    .build();
            Wait.until(() -> HttpClient.newHttpClient()
                            .send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode()
                    == 200);
            assertThat(as("read", "hunter22", brokers)
                            .ok("audit", "--thread", Script.id(1))
                            .out())
                    .contains("(unnamed)  read");
            assertThat(as("read", "hunter22", brokers)
                            .ok("backup", folder.resolve("backup"))
                            .err())
                    .contains("Wrote");
            assertThat(server.stop()).isZero();
        }
    }
}
