package dev.turnlog.ingest.ship;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaceTest {
    private long millis;
    private final Pace pace = new Pace(16 << 20, () -> millis * 1_000_000);
    private final Lineage old = new Lineage(null);
    private final Lineage agent = new Lineage(null);

    @Test
    void aBacklogFillsTheWindowAndGoesOnWhenTheProcessorsAreAway() {
        pace.sent(old, 15 << 20, false);
        assertThat(pace.holdsBacklog()).isFalse();
        pace.sent(old, 1 << 20, false);
        millis = 7000;
        assertThat(pace.holdsBacklog()).isTrue();
        millis = 8000;
        assertThat(pace.holdsBacklog()).isFalse();
        pace.heard();
        assertThat(pace.holdsBacklog()).isTrue();
    }

    @Test
    void theWindowIsNarrowWhileAgentsWrite() {
        pace.sent(old, 2 << 20, false);
        pace.sent(agent, 100, true);
        pace.accepted(agent, 100);
        assertThat(pace.holdsBacklog()).isTrue();
        millis = 8000;
        pace.heard();
        assertThat(pace.holdsBacklog()).isFalse();
    }

    @Test
    void aLateLineSlowsTheBacklogAndNeverStopsIt() {
        pace.sent(agent, 100, true);
        millis = 150;
        pace.sent(old, 100, false);
        assertThat(pace.holdsBacklog()).isFalse();
        millis = 250;
        assertThat(pace.holdsBacklog()).isTrue();
        millis = 350;
        assertThat(pace.holdsBacklog()).isFalse();
        pace.sent(old, 100, false);
        assertThat(pace.holdsBacklog()).isTrue();
        pace.accepted(agent, 100);
        assertThat(pace.holdsBacklog()).isFalse();
    }
}
