package dev.turnlog.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.turnlog.model.Connection;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A model on loopback, and a throwaway Codex home that knows no other. It answers "Answer N" unless told otherwise. */
final class ScriptedModel implements AutoCloseable {
    final Path home;
    final List<String> requests = new CopyOnWriteArrayList<>();
    private final Queue<Supplier<String>> script = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    ScriptedModel(Path folder) throws IOException {
        assertThat(NetworkInterface.networkInterfaces())
                .as("Codex runs only under .ci/offline")
                .allMatch(network -> network.getName().equals("lo"));
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/responses", this::respond);
        server.setExecutor(threads);
        server.start();
        home = Files.createDirectories(folder.resolve("codex-home"));
        String off = Stream.of(
                        "apps",
                        "plugins",
                        "remote_plugin",
                        "remote_models",
                        "api_key_model_discovery",
                        "daemon_auto_start",
                        "daemon_updates",
                        "shell_snapshot",
                        "enable_request_compression")
                .map(feature -> feature + " = false")
                .collect(Collectors.joining(", "));
        Files.writeString(home.resolve("config.toml"), """
                model = "gpt-5.5"
                model_provider = "scripted"
                chatgpt_base_url = "%1$s/"
                check_for_update_on_startup = false
                approval_policy = "never"
                sandbox_mode = "danger-full-access"
                analytics.enabled = false
                feedback.enabled = false
                otel = { exporter = "none", metrics_exporter = "none" }
                skills.bundled.enabled = false
                features = { %2$s }
                [model_providers.scripted]
                name = "scripted"
                base_url = "%1$s/v1"
                wire_api = "responses"
                request_max_retries = 0
                stream_max_retries = 0
                """.formatted(
                        "http://127.0.0.1:" + server.getAddress().getPort(), off));
    }

    static String binary(String version) throws IOException {
        try (Stream<Path> files = Files.walk(Path.of(".tools/codex", version), FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file ->
                            file.endsWith("bin/codex") && file.toString().contains("vendor"))
                    .findFirst()
                    .orElseThrow()
                    .toAbsolutePath()
                    .toString();
        }
    }

    Codex.Setup setup(String binary, Connection kafka) {
        return new Codex.Setup(
                binary,
                home,
                Map.of("HOME", home.getParent().toString(), "PATH", "/usr/bin:/bin", "SHELL", "/bin/bash"),
                kafka);
    }

    /** The next request is answered with this output item. Null fails it. */
    void then(String item) {
        script.add(() -> item);
    }

    /** The next request waits until the result is completed. */
    CompletableFuture<Void> thenHold() {
        var release = new CompletableFuture<Void>();
        script.add(() -> release.thenApply(unused -> answer("Held")).join());
        return release;
    }

    private static String answer(String text) {
        return "{'type':'message','id':'msg_%s','role':'assistant','content':[{'type':'output_text','text':'%s'}]}"
                .formatted(UUID.randomUUID(), text);
    }

    private void respond(HttpExchange exchange) throws IOException {
        try (exchange) {
            Supplier<String> next = script.poll();
            requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            String item = next == null ? answer("Answer " + requests.size()) : next.get();
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(item == null ? 400 : 200, 0);
            for (String event : item == null
                    ? List.<String>of()
                    : List.of(
                            "{'type':'response.created','response':{'id':'r'}}",
                            "{'type':'response.output_item.done','item':" + item + "}",
                            "{'type':'response.completed','response':{'id':'r','usage':{'input_tokens':100,'output_tokens':10,'total_tokens':110}}}")) {
                exchange.getResponseBody().write(("data: " + Script.json(event) + "\n\n").getBytes(UTF_8));
            }
        }
    }

    String lastRequest() {
        return requests.get(requests.size() - 1);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
