package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.testing.Logged;
import dev.turnlog.testing.Wait;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HealthTest extends Served {
    private void aDeathIsLoggedAndReported(String worker, Class<? extends Throwable> cause, Runnable kill)
            throws Exception {
        publish(rollout.turns("a"));
        assertThat(request("/healthz").statusCode()).isEqualTo(200);
        try (var logged = new Logged("dev.turnlog.read.search")) {
            kill.run();
            Wait.until(() -> !logged.records.isEmpty());
            assertThat(logged.records.get(0).getMessage()).contains(worker);
            assertThat(logged.records.get(0).getThrown()).isInstanceOf(cause);
        }
        assertThat(request("/healthz").statusCode()).isEqualTo(503);
        assertThat(get("/healthz").path("problem").asText()).contains(worker + " has died");
        assertThat(get("/api/search?q=a").required("indexed").asBoolean()).isFalse();
        assertThatThrownBy(cache::check).hasCauseInstanceOf(cause);
    }

    @Test
    void anErrorInTheFollowerTurnsHealthRed() throws Exception {
        aDeathIsLoggedAndReported("follower", StackOverflowError.class, () -> {
            cache.listen(change -> {
                throw new StackOverflowError();
            });
            rollout.turns("b").write(pipeline.home);
            pipeline.backfill();
        });
    }

    @Test
    void theIndexersDeathTurnsHealthRed() throws Exception {
        // What the interrupt causes depends on whether it meets the indexer waiting or writing.
        aDeathIsLoggedAndReported(
                "indexer",
                Exception.class,
                () -> Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().equals("turnlog-indexer"))
                        .forEach(Thread::interrupt));
    }

    @Test
    void aServerThatIsLoadingIsAliveButNotReadyAndAProbeNeedsNoName() throws Exception {
        try (var loading =
                        HistoryCache.open(pipeline.cluster.connection(), new CacheFolder(folder.resolve("loading")));
                var early = new WebServer(
                        new Access(InetAddress.getLoopbackAddress(), 0, null, Set.of()),
                        loading,
                        new Metrics(),
                        Prices.listed())) {
            for (Map.Entry<String, String> probe : Map.of("/healthz", "200", "/readyz", "503", "/metrics", "403")
                    .entrySet()) {
                try (var socket = new Socket(
                        InetAddress.getLoopbackAddress(),
                        URI.create(early.url()).getPort())) {
                    socket.getOutputStream()
                            .write(("GET " + probe.getKey() + " HTTP/1.1\r\nHost: pod-7.cluster\r\n\r\n")
                                    .getBytes(UTF_8));
                    assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8))
                            .isEqualTo("HTTP/1.1 " + probe.getValue());
                }
            }
        }
    }
}
