package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicSets;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.StrictPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The main job on brokers that are not as turnlog's own is. */
@Tag("faults")
class ForeignClusterIT {
    private static final Path HOME = Path.of("examples/codex-home");
    private static final Object[] BACKFILL = {"backfill", "--codex-home", HOME, "--snapshots", "examples/snapshots"};

    @TempDir
    Path folder;

    private Launcher on(Brokers brokers) {
        return new Launcher(folder).with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address());
    }

    @Test
    void aPolicyCostsOnlyThePreferredSettingsThatItRefuses() throws IOException {
        try (var brokers = new Brokers(folder, 1, "PLAINTEXT", StrictPolicy.SETTING);
                Cluster cluster = brokers.connect(Map.of())) {
            Launcher.Running refused =
                    on(brokers).with("TURNLOG_TOPIC_PREFIX", "brief").run(BACKFILL);
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.err())
                    .contains("brief.rollout-events", "retention.ms=-1", "90 days at most")
                    .hasLineCount(1);
            assertThat(TopicSets.topics(cluster)).isEmpty();

            assertThat(on(brokers).ok(BACKFILL).err())
                    .contains(
                            "refuses flush.messages=1, so its own default holds for turnlog.settings",
                            "refuses segment.bytes=134217728, so its own default holds for turnlog.processor-threads-changelog")
                    .doesNotContain("delete.retention.ms");
            assertThat(on(brokers).ok("export", "--notes").export()).isEqualTo(Rules.ofHome(HOME));
            assertThat(setting(cluster, "turnlog.history", "delete.retention.ms"))
                    .isEqualTo("604800000");
            assertThat(setting(cluster, "turnlog.processor-threads-changelog", "cleanup.policy"))
                    .isEqualTo("compact");
        }
    }

    private static String setting(Cluster cluster, String topic, String name) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return Cluster.await(cluster.admin().describeConfigs(List.of(resource)).all())
                .get(resource)
                .get(name)
                .value();
    }
}
