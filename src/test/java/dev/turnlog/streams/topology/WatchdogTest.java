package dev.turnlog.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class WatchdogTest {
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
            assertThat(watchdog.lastCommit()).isEqualTo(Instant.EPOCH.plusSeconds(120));
            now = now.plusSeconds(40);
            assertThat(watchdog.problem()).isEqualTo("the broker does not answer");
            watchdog.look();
            assertThat(watchdog.lag()).isEqualTo(1);
            assertThatThrownBy(watchdog::check)
                    .hasMessage("the processor is stuck: nothing of input-0 was committed for 60 s");
        }
    }
}
