package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/** Runs the compose file's turnlog services as local processes. Only addresses, ports and paths are replaced. */
@Tag("faults")
class ComposeIT {
    @Test
    void theDocumentedStepsShowTheTokenThatComposeIsGiven(@TempDir Path folder) throws Exception {
        String manual = Files.readString(Path.of("docs/operations.md"));
        String steps = manual.substring(manual.indexOf("### Docker Compose")).split("```(sh)?")[1];
        Launcher.Running shell = new Launcher(folder)
                .spawn(List.of(
                        "sh",
                        "-ec",
                        "cd; "
                                + steps.substring(0, steps.indexOf("docker compose"))
                                        .strip()));
        assertThat(shell.status()).as(shell.err()).isZero();
        assertThat(shell.out()).matches("VIEWER_TOKEN=\\w{32}\n");
        assertThat(folder.resolve(".env")).content().contains(shell.out(), "CODEX_HOME=" + folder, "KAFKA_PASSWORD=");
    }

    @Test
    void theServicesCommandsAndVariablesServeTheExamples(@TempDir Path folder) throws Exception {
        JsonNode services = Script.JSON
                .valueToTree(new Yaml().<Object>load(Files.readString(Path.of("docker-compose.yml"))))
                .path("services");
        assertThat(services.findValues("ports"))
                .hasSize(3)
                .allMatch(ports -> ports.get(0).asText().startsWith("127.0.0.1:"));
        assertThat(services.at("/shipper/volumes"))
                .hasSize(2)
                .allMatch(volume -> volume.asText().endsWith(":ro"))
                .as("no folder is shipped unless it is named")
                .allMatch(volume -> volume.asText().contains(":-empty}"));
        String port = Integer.toString(Ports.free());
        String gatewayPort = Integer.toString(Ports.free());
        var running = new ArrayList<Launcher.Running>();
        JsonNode ofBroker = services.at("/kafka/environment");
        assertThat(ofBroker.path("KAFKA_LISTENER_SECURITY_PROTOCOL_MAP").asText())
                .contains("HOST:SASL_", "INSIDE:SASL_");
        String password = UUID.randomUUID().toString();
        String login =
                "sasl.enabled.mechanisms=PLAIN\nsasl.mechanism.inter.broker.protocol=PLAIN\nlistener.name.client.plain.sasl.jaas.config="
                        + ofBroker.path("KAFKA_LISTENER_NAME_INSIDE_PLAIN_SASL_JAAS_CONFIG")
                                .asText()
                                .replace("${KAFKA_PASSWORD:?}", password);
        try (var brokers = new Brokers(folder, 1, "SASL_PLAINTEXT", login)) {
            for (Map.Entry<String, JsonNode> service : services.properties()) {
                String data = folder.resolve(service.getKey()).toString();
                Map<String, String> local = Map.of(
                        "kafka:19092",
                        brokers.address(),
                        "/data",
                        data,
                        "/tmp/turnlog",
                        data,
                        "8080",
                        port,
                        "8081",
                        gatewayPort,
                        "/run/secrets/senders",
                        "packaging/no-senders.json",
                        "0.0.0.0",
                        "127.0.0.1",
                        "/codex-home",
                        "examples/codex-home",
                        "/snapshots",
                        "examples/snapshots",
                        "/run/secrets/token",
                        Files.writeString(folder.resolve("token"), "0123456789abcdef\n")
                                .toString());
                Function<JsonNode, String> value = node -> local.getOrDefault(
                        node.asText(),
                        node.asText().replace("${KAFKA_PASSWORD:?}", password).replaceAll("\\$\\{\\w+:-(.*)}", "$1"));
                if (service.getValue().has("build")) {
                    var turnlog = new Launcher(folder);
                    service.getValue()
                            .path("environment")
                            .properties()
                            .forEach(variable -> turnlog.with(variable.getKey(), value.apply(variable.getValue())));
                    running.add(turnlog.start(service.getValue()
                            .path("command")
                            .valueStream()
                            .map(value)
                            .toArray()));
                }
            }
            assertThat(running).hasSize(5).allSatisfy(service -> service.awaitErr("Ctrl-C"));
            var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/threads"))
                    .header("Authorization", "Bearer 0123456789abcdef")
                    .build();
            HttpClient http = HttpClient.newHttpClient();
            Wait.untilAsserted(() -> assertThat(http.send(request, HttpResponse.BodyHandlers.ofString())
                            .body())
                    .contains("\"merged\"", "Slow search", "\"host\":\"compose\""));
            assertThat(running).allSatisfy(service -> assertThat(service.stop()).isZero());
        } finally {
            running.forEach(Launcher.Running::close);
        }
    }
}
