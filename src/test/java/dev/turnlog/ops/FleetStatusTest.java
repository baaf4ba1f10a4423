package dev.turnlog.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.records.HostRecord;
import dev.turnlog.records.ShipperMemory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FleetStatusTest {
    @Test
    void heartbeatsTellAnIdleHostFromADeadOne() {
        Function<Long, HostRecord.Heartbeat> beat = shipped -> new HostRecord.Heartbeat(
                "h",
                List.of(),
                100_000,
                15_000,
                false,
                0,
                0,
                shipped,
                1,
                null,
                List.of(),
                0,
                ShipperMemory.NONE,
                false);
        assertThat(FleetStatus.liveness(beat.apply(99_000L), Instant.ofEpochSecond(110)))
                .isEqualTo(FleetStatus.Liveness.SHIPPING);
        assertThat(FleetStatus.liveness(beat.apply(1_000L), Instant.ofEpochSecond(140)))
                .isEqualTo(FleetStatus.Liveness.IDLE);
        assertThat(FleetStatus.liveness(beat.apply(99_000L), Instant.ofEpochSecond(150)))
                .isEqualTo(FleetStatus.Liveness.DEAD);
    }

    @Test
    void aShipperIsGivenUpAfterAWeekOfSilence() {
        var beat = new HostRecord.Heartbeat(
                "h", List.of(), 0, 15_000, false, 0, 0, null, 1, null, List.of(), 0, ShipperMemory.NONE, false);
        Instant aWeekLater = Instant.EPOCH.plus(Duration.ofDays(7));
        assertThat(FleetStatus.isGivenUp(beat, aWeekLater)).isFalse();
        assertThat(FleetStatus.isGivenUp(beat, aWeekLater.plusMillis(1))).isTrue();
    }

    private static HostRecord.Heartbeat beat(String host, long at, boolean stopped, boolean isFinal) {
        return new HostRecord.Heartbeat(
                host, List.of(), at, 15_000, stopped, 0, 0, null, 1, null, List.of(), 0, ShipperMemory.NONE, isFinal);
    }

    @Test
    void aHostThatSaidFinalHasNoSeriesAndLeavesAfterADayWithItsKilledShipper() {
        var killed = beat("runner", 0, false, false);
        var last = beat("runner", 60_000, true, true);
        var laptop = beat("laptop", 0, false, false);
        Instant aDayLater = Instant.ofEpochMilli(last.at()).plus(Duration.ofDays(1));
        assertThat(FleetStatus.stillOfNote(List.of(killed, last, laptop), aDayLater.minusMillis(1)))
                .containsExactly(last, laptop);
        assertThat(FleetStatus.stillOfNote(List.of(killed, last, laptop), aDayLater.plusMillis(1)))
                .containsExactly(laptop);
        assertThat(Stream.of(last, laptop).filter(each -> FleetStatus.isWatched(each, Instant.ofEpochMilli(last.at()))))
                .containsExactly(laptop);
        assertThat(FleetStatus.isWatched(beat("once", 0, true, false), aDayLater))
                .isFalse();
    }
}
