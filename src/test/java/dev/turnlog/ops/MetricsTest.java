package dev.turnlog.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.testing.Logged;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private static String stale(String figures, int value) {
        return "turnlog_metrics_stale{figures=\"" + figures + "\"} " + value + ".0";
    }

    @Test
    void figuresThatCannotBeReadAreMarkedStaleAndKeepTheirLastValue() throws IOException {
        try (var logged = new Logged("dev.turnlog.ops");
                Cluster cluster = Cluster.connect(Pipeline.newSet());
                Metrics metrics = new Metrics().totals(cluster)) {
            assertThat(metrics.scrape())
                    .contains(stale("totals", 1), stale("hosts", 1))
                    .doesNotContain("turnlog_threads");
            assertThat(metrics.status()).isEmpty();
            Wait.untilAsserted(() -> assertThat(logged.records)
                    .extracting(LogRecord::getMessage)
                    .contains("the totals for /metrics cannot be read"));

            new TopicSetup(cluster, new TopicSetup.Layout(1, null)).prepare(null);
            Wait.untilAsserted(() -> assertThat(metrics.scrape())
                    .contains(stale("totals", 0), stale("status", 0), stale("hosts", 0), stale("lag", 0)));
            Wait.until(() -> metrics.status().isPresent());

            cluster.admin().close();
            Wait.untilAsserted(
                    () -> assertThat(metrics.scrape()).contains(stale("lag", 1), "turnlog_set_lag_records 0.0"));
        }
    }
}
