package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.testing.Logged;
import dev.turnlog.testing.Wait;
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
}
