package dev.turnlog.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ExcerptTest {
    @Test
    void aCutCountsCodePointsAndNeverSplitsOne() {
        var random = new Random(3);
        List<String> alphabet = List.of("a", "b", "c", "d", "é", "語", "😀");
        for (int round = 0; round < 5000; round++) {
            List<String> points = random.ints(random.nextInt(25), 0, alphabet.size())
                    .mapToObj(alphabet::get)
                    .toList();
            int limit = 1 + random.nextInt(12);
            String whole = String.join("", points);
            String expected = points.size() <= limit
                    ? whole
                    : points.stream().limit(limit / 2).collect(Collectors.joining()) + "…"
                            + String.join("", points.subList(points.size() - (limit - 1) / 2, points.size()));
            assertThat(Excerpt.of(whole, limit)).isEqualTo(new Excerpt(expected, points.size()));
        }
    }

    @Test
    void whatADatabaseWouldRefuseIsReplaced() {
        assertThat(Excerpt.clean("a\0b")).isEqualTo("a\uFFFDb");
        assertThat(Excerpt.clean("😀" + (char) 0xD83D)).isEqualTo("😀?");
    }
}
