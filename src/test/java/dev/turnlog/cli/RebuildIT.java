package dev.turnlog.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.ops.Metrics;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Story;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rebuilding in place, through the launcher. */
class RebuildIT {
    @TempDir
    Path folder;

    private static Map<TopicPartition, Long> ends(Cluster cluster, Topic... topics) {
        return ProcessorGroup.ends(
                cluster.admin(),
                Stream.of(topics)
                        .flatMap(topic -> cluster.partitions(topic).stream())
                        .toList());
    }

    @Test
    @Tag("broker")
    void replayChangesNoTopicOfASoundSetAndTakesUpAThreadThatWasHeldBack() throws Exception {
        var turnlog = new Launcher(folder);
        try (var pipeline = new Pipeline(folder);
                var sender = new RecordSender(pipeline.cluster, false)) {
            var random = new Random(1);
            for (int number = 2; number < 12; number++) {
                var story = new Story(number, random);
                story.rollout.write(pipeline.home);
                story.snapshot().with("{'id':'web-%d'}".formatted(number)).write(pipeline.snapshots);
            }
            Script held = Script.legacy(1).turns("a");
            held.write(pipeline.home);
            pipeline.backfill();
            Topic[] untouched = {
                Topic.ROLLOUT_EVENTS, Topic.SNAPSHOTS, Topic.HISTORY, Topic.SET_ASIDE, Topic.CONTENT, Topic.RECEIPTS
            };
            Map<TopicPartition, Long> before = ends(pipeline.cluster, untouched);
            assertThat(turnlog.ok(pipeline.with("replay")).err()).contains("11 threads");
            assertThat(ends(pipeline.cluster, untouched)).isEqualTo(before);
            assertThat(TopicScan.table(pipeline.cluster, Topic.CONTROL, (key, value) -> true))
                    .containsKeys("!0/rebuild/ALL", "!1/rebuild/ALL");

            byte[] newer = Codec.encode(new Title(held.id, "index", 1, null, "Later"));
            newer[5]++;
            sender.post(Topic.ROLLOUT_EVENTS, held.id, newer);
            sender.flush();
            held.turns("b").write(pipeline.home);
            Launcher.Running backfill =
                    turnlog.run(pipeline.with("backfill", "--codex-home", pipeline.home, "--host-name", "host-a"));
            assertThat(backfill.status()).isEqualTo(1);
            assertThat(backfill.err()).contains("thread " + held.id + " is held back", "upgrade the processors");
            assertThat(Script.json(turnlog.ok(pipeline.with("status", "--json")).out())
                            .at("/troubledThreads/0/kind")
                            .asText())
                    .isEqualTo("held_back");
            assertThat(new Metrics().totals(pipeline.cluster).scrape())
                    .contains(
                            "turnlog_troubled_thread{kind=\"held_back\",thread=\"" + held.id + "\"} 1.0",
                            "turnlog_rebuild_progress 1.0");

            turnlog.ok(pipeline.with("replay", "--thread", held.id, "--skip-unknown"));
            assertThat(pipeline.export()).isEqualTo(Rules.ofHome(pipeline.home));
            assertThat(turnlog.run(pipeline.with("replay", "--thread", "nobody"))
                            .err())
                    .contains("there is no thread nobody");
        }
    }

    @Test
    @Tag("faults")
    void aRebuildShowsHowFarItIsAndGoesOnAfterAKill() throws Exception {
        var turnlog = new Launcher(folder).with("TURNLOG_DATA_DIR", folder.resolve("data"));
        Path home = folder.resolve("home");
        for (int number = 0; number < 40; number++) {
            Script rollout = Script.legacy(number);
            IntStream.range(0, 1000).forEach(turn -> rollout.turn("prompt " + turn, "answer ".repeat(turn % 200)));
            rollout.write(home);
        }
        turnlog.ok("backfill", "--codex-home", home);
        String before = turnlog.ok("export").out();
        turnlog.with("TURNLOG_JAVA_OPTS", "-Dturnlog.terminal=true");
        try (Launcher.Running killed = turnlog.start("replay")) {
            killed.awaitErr("Rebuilding [###");
        }
        JsonNode rebuild = Script.json(turnlog.ok("status", "--json").out()).path("rebuild");
        assertThat(rebuild.path("running").asBoolean()).isTrue();
        assertThat(rebuild.path("progress").asDouble()).isBetween(0.1, 0.99);
        assertThat(turnlog.ok("status").out()).containsPattern("Rebuild:  \\d+% done");
        try (Launcher.Running run = turnlog.start("run", "--codex-home", home).awaitErr("The rebuild is done.")) {
            assertThat(run.err()).as("it does not start over").doesNotContain("Rebuilding [..");
            turnlog.ok("replay", "--thread", Script.id(7));
            assertThat(turnlog.ok("export").out().equals(before)).isTrue();
        }
    }
}
