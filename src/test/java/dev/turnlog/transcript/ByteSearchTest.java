package dev.turnlog.transcript;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ByteSearchTest {
    /** The wanted bytes, and those that differ from them by a bit or a borrow. */
    private static final byte[] NEAR = {'\n', '"', '\\', 11, '#', ']', 9, '!', '[', 0, 1, -1, -128, -118, -94, -36};

    @Test
    void eightBytesAtATimeFindWhatOneAtATimeDoes() {
        var random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            var bytes = new byte[random.nextInt(40)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = NEAR[random.nextInt(4) == 0 ? random.nextInt(NEAR.length) : random.nextInt(3, NEAR.length)];
            }
            int to = random.nextInt(bytes.length + 1);
            int from = random.nextInt(to + 1);

            assertThat(Lines.nextFeed(bytes, from, to))
                    .isEqualTo(IntStream.range(from, to)
                            .filter(i -> bytes[i] == '\n')
                            .findFirst()
                            .orElse(-1));
            assertThat(Lines.nextFeedQuoteOrBackslash(bytes, from, to))
                    .isEqualTo(IntStream.range(from, to)
                            .filter(i -> "\n\"\\".indexOf(bytes[i]) >= 0)
                            .findFirst()
                            .orElse(to));
        }
    }
}
