package dev.turnlog.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.envelope.HostRecord;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class HealthTest {
    private Instant now = Instant.EPOCH;
    private long committed;

    @Test
    void aProcessorIsStuckWhenInputWaitsAndNothingIsCommitted() {
        var partition = new TopicPartition("input", 0);
        Clock clock = ((java.time.InstantSource) () -> now).withZone(ZoneOffset.UTC);
        try (var watchdog = new Watchdog(
                () -> new Watchdog.Offsets(Map.of(partition, 10L), Map.of(partition, committed)),
                Duration.ofSeconds(60),
                clock)) {
            for (long reached : new long[] {1, 2, 10, 10, 10, 9, 9}) {
                committed = reached;
                now = now.plusSeconds(40);
                watchdog.look();
                assertThat(watchdog.problem()).isNull();
            }
            now = now.plusSeconds(40);
            assertThat(watchdog.problem()).isEqualTo("the broker does not answer");
            watchdog.look();
            assertThat(watchdog.lag()).isEqualTo(1);
            assertThatThrownBy(watchdog::check)
                    .hasMessage("the processor is stuck: nothing of input-0 was committed for 60 s");
        }
    }

    @Test
    void heartbeatsTellAnIdleHostFromADeadOne() {
        Function<Long, HostRecord.Heartbeat> beat =
                shipped -> new HostRecord.Heartbeat("h", List.of(), 100_000, 15_000, false, 0, 0, shipped);
        assertThat(FleetStatus.liveness(beat.apply(99_000L), Instant.ofEpochSecond(110)))
                .isEqualTo(FleetStatus.Liveness.SHIPPING);
        assertThat(FleetStatus.liveness(beat.apply(1_000L), Instant.ofEpochSecond(140)))
                .isEqualTo(FleetStatus.Liveness.IDLE);
        assertThat(FleetStatus.liveness(beat.apply(99_000L), Instant.ofEpochSecond(150)))
                .isEqualTo(FleetStatus.Liveness.DEAD);
    }
}
