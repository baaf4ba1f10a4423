package dev.turnlog.ingest.ship;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BacklogThrottleTest {
    private long millis;
    private final BacklogThrottle throttle = new BacklogThrottle(16 << 20, () -> millis * 1_000_000);
    private final SendProgress old = new SendProgress(null);
    private final SendProgress agent = new SendProgress(null);

    @Test
    void aBacklogFillsTheWindowAndGoesOnWhenTheProcessorsAreAway() {
        throttle.sent(old, 15 << 20, false);
        assertThat(throttle.holdsBacklog()).isFalse();
        throttle.sent(old, 1 << 20, false);
        millis = 7000;
        assertThat(throttle.holdsBacklog()).isTrue();
        millis = 8000;
        assertThat(throttle.holdsBacklog()).isFalse();
        throttle.heard();
        assertThat(throttle.holdsBacklog()).isTrue();
    }

    @Test
    void theWindowIsNarrowWhileAgentsWrite() {
        throttle.sent(old, 2 << 20, false);
        throttle.sent(agent, 100, true);
        throttle.accepted(agent, 100);
        assertThat(throttle.holdsBacklog()).isTrue();
        millis = 8000;
        throttle.heard();
        assertThat(throttle.holdsBacklog()).isFalse();
    }

    @Test
    void aLateLineSlowsTheBacklogAndNeverStopsIt() {
        throttle.sent(agent, 100, true);
        millis = 300;
        throttle.sent(old, 100, false);
        assertThat(throttle.holdsBacklog()).isFalse();
        millis = 500;
        assertThat(throttle.holdsBacklog()).isTrue();
        millis = 700;
        assertThat(throttle.holdsBacklog()).isFalse();
        throttle.sent(old, 100, false);
        assertThat(throttle.holdsBacklog()).isTrue();
        throttle.accepted(agent, 100);
        assertThat(throttle.holdsBacklog()).isFalse();
    }
}
