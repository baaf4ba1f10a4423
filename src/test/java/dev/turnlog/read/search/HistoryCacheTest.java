package dev.turnlog.read.search;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class HistoryCacheTest {
    @Test
    void itSavesBesideAgentsThatNeverLeaveTheIndexerIdle(@TempDir Path folder) throws Exception {
        var cacheFolder = CacheFolder.of(folder, "set");
        List<Script> agents = IntStream.range(0, 100)
                .mapToObj(number -> Script.legacy(number).start().user("go"))
                .toList();
        try (var pipeline = new Pipeline(folder)) {
            agents.forEach(agent -> agent.write(pipeline.home));
            pipeline.backfill();
            pipeline.follow(pipeline.folders());
            try (HistoryCache cache = HistoryCache.open(pipeline.cluster.connection(), cacheFolder)
                    .start()) {
                Wait.until(cache::isReady);
                Instant start = Instant.now();
                // A round of the indexer over these takes two seconds, and they change sooner.
                Wait.untilAsserted(() -> {
                    agents.forEach(agent -> agent.say("more").append(pipeline.home));
                    Thread.sleep(300);
                    assertThat(cacheFolder.hasSavedAfter(start)).isTrue();
                });
            }
        }
    }
}
