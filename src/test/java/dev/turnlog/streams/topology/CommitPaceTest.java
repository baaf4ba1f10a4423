package dev.turnlog.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitPaceTest {
    private final CommitPace pace = new CommitPace();

    private int commitsInASecond(long waitedMillis) {
        int commits = 0;
        for (long now = 100_000; now < 101_000; now++) {
            pace.processed(now - waitedMillis, now);
            commits += pace.isDue(now) ? 1 : 0;
        }
        return commits;
    }

    @Test
    void aLoneLineIsCommittedAtOnceAndNothingAfterIt() {
        pace.processed(5000, 5001);
        assertThat(pace.isDue(5001)).isTrue();
        assertThat(pace.isDue(9000)).isFalse();
    }

    @Test
    void theRecordsOfAnImportDoNotDelayAFreshLine() {
        pace.processed(5000, 5000);
        pace.isDue(5000);
        pace.processed(4000, 5010);
        assertThat(pace.isDue(5040)).isFalse();
        pace.processed(5040, 5041);
        pace.processed(4000, 5042);
        assertThat(pace.isDue(5042)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"0, 34", "-7200000, 34", "70, 5"})
    void theLongerTheInputHasWaitedTheFewerTheCommits(long waitedMillis, int commits) {
        assertThat(commitsInASecond(waitedMillis)).isEqualTo(commits);
    }
}
