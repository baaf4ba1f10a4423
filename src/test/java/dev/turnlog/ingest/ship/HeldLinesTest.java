package dev.turnlog.ingest.ship;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HeldLinesTest {
    private long millis;
    private final BacklogThrottle throttle = new BacklogThrottle(1 << 20, () -> millis * 1_000_000);
    private final SendProgress busy = new SendProgress(null);

    @Test
    void aFileWaitsForItsOwnLateReceiptAndNoOtherDoes() {
        throttle.sent(busy, 100, true);
        millis += 50;
        assertThat(throttle.holdsLines(busy)).isFalse();
        millis += 1;
        assertThat(throttle.holdsLines(busy)).isTrue();
        assertThat(throttle.holdsLines(new SendProgress(null))).isFalse();
        throttle.accepted(busy, 100);
        assertThat(throttle.holdsLines(busy)).isFalse();
    }

    private List<SendProgress> fillTheWindow() {
        List<SendProgress> files = Stream.generate(() -> new SendProgress(null))
                .limit(throttle.roomForLines())
                .toList();
        files.forEach(file -> throttle.sent(file, 100, true));
        return files;
    }

    @Test
    void theWindowIsTwiceWhatTheProcessorsHaveJustTaken() {
        throttle.heard();
        List<SendProgress> first = fillTheWindow();
        assertThat(first).hasSize(LiveWindow.NARROWEST);
        assertThat(throttle.roomForLines()).isZero();

        millis += 1000;
        first.forEach(file -> throttle.accepted(file, 100));
        List<SendProgress> second = fillTheWindow();
        assertThat(second).hasSize(400);

        millis += 300;
        second.subList(0, 150).forEach(file -> throttle.accepted(file, 100));
        assertThat(throttle.roomForLines()).isEqualTo(300 - 250);
        millis += 251;
        assertThat(throttle.roomForLines()).isZero();
    }

    @Test
    void filesWhosePartitionHasNoProcessorDoNotKeepTheWindowShut() {
        throttle.heard();
        fillTheWindow();
        millis += 2000;
        assertThat(throttle.roomForLines()).isZero();
        millis += 1;
        assertThat(throttle.roomForLines()).isEqualTo(LiveWindow.NARROWEST);
        millis += 6000;
        assertThat(throttle.roomForLines()).isEqualTo(Integer.MAX_VALUE);
    }

    @Test
    void linesGoAllTheSameIfTheProcessorsAreAwayOrTheReceiptNeverComes() {
        throttle.sent(busy, 100, true);
        millis += 8000;
        assertThat(throttle.holdsLines(busy)).isFalse();
        throttle.heard();
        assertThat(throttle.holdsLines(busy)).isTrue();
        millis += 22_000;
        throttle.heard();
        assertThat(throttle.holdsLines(busy)).isFalse();
    }
}
