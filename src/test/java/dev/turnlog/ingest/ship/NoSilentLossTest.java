package dev.turnlog.ingest.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.View;
import dev.turnlog.ops.Metrics;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Limits;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class NoSilentLossTest {
    @TempDir
    Path folder;

    private Pipeline pipeline;
    private final Script rollout = Script.legacy(1).turn("first word", "x".repeat(2000));

    @BeforeEach
    void start() throws IOException {
        pipeline = new Pipeline(folder);
        rollout.write(pipeline.home);
    }

    @AfterEach
    void stop() {
        pipeline.close();
    }

    private Shipper following(Folders folders) {
        return new Shipper(
                new KafkaUplink(pipeline.cluster, true),
                new Shipper.Options(folders, "host-a", true, Shipper.LIVE_WINDOW_BYTES),
                pipeline.notices::add);
    }

    private void overwriteAndAppend() throws IOException {
        Path file = rollout.path(pipeline.home);
        rollout.turns("more");
        Files.writeString(
                file, new String(rollout.bytes(), UTF_8).replace("first word", "other word"), StandardOpenOption.WRITE);
    }

    @Test
    void aStopTakesInWhatWasWrittenJustBeforeIt() throws Exception {
        try (Shipper shipper = following(pipeline.folders())) {
            shipper.run(() -> shipper.report().hasCaughtUp);
            overwriteAndAppend();
            Script.legacy(2).turn("new", "y".repeat(300_000)).write(pipeline.home);
            Saved.of(Script.legacy(3), "only saved").write(pipeline.snapshots);
            shipper.run(() -> true);
        }
        pipeline.drain();
        assertThat(pipeline.export()).isEqualTo(Rules.of(pipeline.folders(), View.CANONICAL));
    }

    @Test
    void aRewriteIsFoundAfterAKillThatCameBeforeItsCheck() throws Exception {
        // It is never closed, and its thread ends with an error.
        Shipper killed = following(pipeline.folders());
        var sentBefore = new AtomicLong();
        assertThatThrownBy(() -> killed.run(() -> {
                    long sent = killed.report().bytesSent.sum();
                    if (sentBefore.get() == 0 && killed.report().hasCaughtUp) {
                        sentBefore.set(sent);
                        assertDoesNotThrow(this::overwriteAndAppend);
                    } else if (sentBefore.get() > 0 && sent > sentBefore.get()) {
                        throw new IllegalStateException("killed");
                    }
                    return false;
                }))
                .hasMessage("killed");
        Wait.until(() -> pipeline.export().text().contains("MORE"));
        assertThat(pipeline.export().text()).contains("first word");

        pipeline.backfill();
        assertThat(pipeline.export().text()).contains("other word").doesNotContain("first word");
    }

    @Test
    void aSaveThatTheProcessorsRefuseDoesNotDeleteTheOneBefore() throws Exception {
        Saved.of(rollout, "first word", "the good save")
                .with("{'updated':'2026-01-03T00:00:00Z'}")
                .write(pipeline.snapshots);
        pipeline.backfill();
        Saved.of(rollout, "first word", "z".repeat(Limits.KEPT_CHARS + 1))
                .with("{'updated':'2026-01-04T00:00:00Z'}")
                .write(pipeline.snapshots);
        pipeline.backfill();
        assertThat(pipeline.export().text()).contains("the good save");
        assertThat(savesInTheTopic()).isEqualTo(2);

        Saved.of(rollout, "first word", "the next good one")
                .with("{'updated':'2026-01-05T00:00:00Z'}")
                .write(pipeline.snapshots);
        pipeline.backfill();
        assertThat(savesInTheTopic()).isEqualTo(1);
    }

    private long savesInTheTopic() {
        return TopicScan.table(pipeline.cluster, Topic.SNAPSHOTS, (key, value) -> true).keySet().stream()
                .filter(key -> key.endsWith("/0"))
                .count();
    }

    @Test
    void aPatternThatMatchesNothingIsNamedUntilItDoes() throws Exception {
        Path agents = folder.resolve("agents");
        var folders = Rules.folders(List.of(agents + "/*/.codex", pipeline.home.toString()), List.of());
        assertThat(pipeline.backfill("host-a", folders).unreadable).isEqualTo(1);
        assertThat(pipeline.export().lines("thread")).hasSize(1);

        pipeline.follow(folders);
        try (Metrics metrics = new Metrics().totals(pipeline.cluster)) {
            Wait.until(() -> metrics.scrape().contains("turnlog_unreadable_inputs{host=\"host-a\"} 1.0"));
            assertThat(metrics.status()
                            .orElseThrow()
                            .at("/hosts/0/unreadable/0/cause")
                            .asText())
                    .isEqualTo("matches no folder");
            Script.legacy(2).turns("b").write(agents.resolve("a/.codex"));
            Wait.until(() -> metrics.scrape().contains("turnlog_unreadable_inputs{host=\"host-a\"} 0.0"));
        }
    }
}
