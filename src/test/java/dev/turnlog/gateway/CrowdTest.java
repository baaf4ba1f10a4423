package dev.turnlog.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.ingest.remote.Sender;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CrowdTest {
    @Test
    void aLoneHostNeedNotWaitAndACrowdOnlySoLong() {
        var crowd = new Crowd();
        var sender = new Sender("ci", Map.of());
        assertThat(List.of(crowd.pauseMillis(sender, "a"), crowd.pauseMillis(sender, "a")))
                .containsOnly(0L);
        assertThat(IntStream.range(0, 1000)
                        .mapToLong(host -> crowd.pauseMillis(sender, "h" + host))
                        .max())
                .hasValue(350);
    }
}
