package dev.turnlog.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimesTest {
    @Test
    void codexsFormIsReadAsTheGeneralParserReadsIt() {
        var random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            var text = new StringBuilder("2028-02-29T23:59:50.123Z");
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                text.setCharAt(random.nextInt(text.length()), "0123456789-+:.TZ ٣".charAt(random.nextInt(18)));
            }
            Instant general;
            try {
                general = OffsetDateTime.parse(text).toInstant();
            } catch (DateTimeException malformed) {
                general = null;
            }
            assertThat(Times.parse(text.toString())).as(text.toString()).isEqualTo(general);
        }
    }
}
