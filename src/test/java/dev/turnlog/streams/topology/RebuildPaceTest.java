package dev.turnlog.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RebuildPaceTest {
    private static final long MILLI = 1_000_000;

    private final RebuildPace pace = new RebuildPace(0);

    private long millisLeftAt(long millis) {
        return pace.timeLeft(millis * MILLI, Duration.ofMillis(100)) / MILLI;
    }

    private void inputAt(long millis, long waited) {
        pace.inputCame(millis * MILLI, Duration.ofMillis(waited));
    }

    @Test
    void theStepsOfOneRoundShareATurn() {
        assertThat(millisLeftAt(0)).isEqualTo(100);
        pace.worked(30 * MILLI);
        assertThat(millisLeftAt(30)).isEqualTo(70);
        pace.worked(250 * MILLI);
        assertThat(millisLeftAt(251)).isNegative();
        assertThat(millisLeftAt(260)).isEqualTo(100);
        assertThat(pace.inputFlows()).isFalse();
    }

    @Test
    void inputThatIsBehindGoesFirst() {
        millisLeftAt(0);
        inputAt(150, 120);
        assertThat(millisLeftAt(151)).isNegative();
        inputAt(200, 5);
        assertThat(millisLeftAt(201)).isEqualTo(100);
        assertThat(pace.inputFlows()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"80, 3000", "180, 1500", "280, 1000", "9223372036854775807, 1000"})
    void theLaterTheInputIsTheLessTheRebuildWorksButItNeverStops(long waited, int millisOfWork) {
        int working = 0;
        for (int now = 2000; now < 17_000; now++) {
            inputAt(now, waited);
            working += millisLeftAt(now) > 0 ? 1 : 0;
        }
        assertThat(working).isEqualTo(millisOfWork);
    }
}
