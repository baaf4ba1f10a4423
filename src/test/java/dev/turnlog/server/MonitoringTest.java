package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.ops.FleetStatus;
import dev.turnlog.ops.StatusJson;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.records.StatusRecord.ThreadTrouble;
import dev.turnlog.records.StatusRecord.TroubleKind;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class MonitoringTest extends Served {
    @Test
    void theStatusIsThatOfTheCommandAndNeedsTheToken() throws Exception {
        publish(rollout.turns("a"), Script.legacy(2).start().user("b"));
        JsonNode status = get("/api/status");
        assertThat(status)
                .isEqualTo(Script.json(StatusJson.of(FleetStatus.read(pipeline.cluster, Instant.now()))
                        .toString()));
        assertThat(status.path("statuses")).isEqualTo(Script.json("{'completed':1,'running':1}"));
        assertThat(status.at("/hosts/0/host").asText()).isEqualTo("host-a");
        assertThat(get("/openapi.json")
                        .at("/components/schemas/Status/properties")
                        .fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(status::fieldNames);
        assertThat(request("/api/status", "Authorization", "Bearer wrong").statusCode())
                .isEqualTo(401);
    }

    @Test
    void theMetricsShowTheFleetAndHaveAllThatTheAlertsName() throws Exception {
        publish(
                rollout.turns("a").line("novelty", "{}"),
                Script.legacy(2).start().user("b"));
        long anHourAgo = Instant.now().getEpochSecond() - 3600;
        try (var sender = new RecordSender(pipeline.cluster, false)) {
            sender.post(
                    Topic.HOSTS,
                    "gone",
                    new HostRecord.Heartbeat(
                            "gone",
                            List.of(),
                            1000 * anHourAgo,
                            15_000,
                            false,
                            0,
                            0,
                            null,
                            1,
                            null,
                            List.of(),
                            0,
                            ShipperMemory.NONE,
                            false));
            sender.post(
                    Topic.HOSTS,
                    "old",
                    new HostRecord.Heartbeat(
                            "old",
                            List.of(),
                            System.currentTimeMillis(),
                            15_000,
                            false,
                            0,
                            0,
                            null,
                            0,
                            null,
                            List.of(),
                            0,
                            ShipperMemory.NONE,
                            false));
            for (int n = 0; n < 120; n++) {
                sender.post(
                        Topic.STATUS,
                        ThreadTrouble.key("q" + n),
                        new ThreadTrouble("q" + n, TroubleKind.QUARANTINED, "a rule failed", null));
            }
            sender.flush();
        }
        List<String> served = request("/metrics").body().lines().toList();
        assertThat(served)
                .contains(
                        "turnlog_host_heartbeat_timestamp_seconds{host=\"gone\"} " + (double) anHourAgo,
                        "turnlog_shippers{host=\"gone\",state=\"dead\"} 1.0",
                        "turnlog_shippers{host=\"host-a\",state=\"dead\"} 0.0",
                        "turnlog_threads_by_status{status=\"completed\"} 1.0",
                        "turnlog_threads_by_status{status=\"running\"} 1.0",
                        "turnlog_threads_by_status{status=\"errored\"} 0.0",
                        "turnlog_troubled_threads{kind=\"quarantined\"} 120.0",
                        "turnlog_unknown_lines{type=\"novelty\"} 1.0",
                        "turnlog_shipper_too_old{host=\"old\"} 1.0",
                        "turnlog_set_lag_records 0.0")
                .filteredOn(line -> line.startsWith("turnlog_troubled_thread{kind=\"quarantined\""))
                .hasSize(120);

        List<String> names = served.stream()
                .map(line -> line.replaceFirst("[{ ].*", ""))
                .distinct()
                .toList();
        assertThat(names)
                .contains(
                        "turnlog_last_commit_timestamp_seconds",
                        "jvm_memory_used_bytes",
                        "process_cpu_usage",
                        "kafka_stream_thread_commit_total",
                        "kafka_producer_record_send_total",
                        "kafka_consumer_fetch_manager_records_consumed_total");
        List<String> alerted = Pattern.compile("turnlog_\\w+")
                .matcher(Files.readString(Path.of("packaging/turnlog-alerts.yml")))
                .results()
                .map(MatchResult::group)
                .toList();
        assertThat(alerted).isNotEmpty().isSubsetOf(names);
    }
}
