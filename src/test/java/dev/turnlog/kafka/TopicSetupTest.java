package dev.turnlog.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicSetupTest {
    @Test
    void theInputIsKeptForEverWithTheBrokersTime() throws IOException {
        try (Cluster cluster = Cluster.connect(Pipeline.newSet())) {
            new TopicSetup(cluster, new TopicSetup.Layout(1, null)).prepare("(?<id>x)");
            var input = new ConfigResource(ConfigResource.Type.TOPIC, cluster.name(Topic.ROLLOUT_EVENTS));
            var config = Cluster.await(
                            cluster.admin().describeConfigs(List.of(input)).all())
                    .get(input);
            assertThat(Stream.of("retention.ms", "retention.bytes", "message.timestamp.type")
                            .map(name -> config.get(name).value()))
                    .containsExactly("-1", "-1", "LogAppendTime");
            new TopicSetup(cluster, TopicSetup.Layout.ANY).prepare(null);
            assertThat(cluster.settings().replyPattern()).isEqualTo("(?<id>x)");
            assertThatThrownBy(() -> new TopicSetup(cluster, TopicSetup.Layout.ANY).prepare("(?<id>y)"))
                    .hasMessageContaining("turnlog replay");
            assertThatThrownBy(() -> new TopicSetup(cluster, new TopicSetup.Layout(3, null)).prepare(null))
                    .hasMessageContaining("partitions=1");
        }
    }

    @Test
    void aSettingThatTheBrokerDoesNotReportIsBorneAndNamedIfItIsRequired() {
        var topic = new TopicSpec(
                "t",
                1,
                null,
                Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1"),
                Map.of("segment.ms", "1"));
        var reported =
                new Config(List.of(new ConfigEntry("cleanup.policy", "delete"), new ConfigEntry("retention.ms", null)));
        assertThat(topic.check(reported)).containsExactly("retention.bytes=-1", "retention.ms=-1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ROLLOUT_EVENTS | retention.ms=86400000
            HISTORY        | cleanup.policy=compact,delete
            CONTENT        | cleanup.policy=compact max.message.bytes=100000
            """)
    void anExistingTopicThatWouldLoseDataIsRefusedWithTheSettingNamed(Topic topic, String settings) throws IOException {
        try (Cluster cluster = Cluster.connect(Pipeline.newSet())) {
            Map<String, String> config = Arrays.stream(settings.split(" "))
                    .collect(Collectors.toMap(s -> s.split("=")[0], s -> s.split("=")[1]));
            Cluster.await(cluster.admin()
                    .createTopics(List.of(new NewTopic(cluster.name(topic), 1, (short) 1).configs(config)))
                    .all());
            Wait.until(() -> cluster.describe(topic).isPresent());
            assertThatThrownBy(() -> new TopicSetup(cluster, TopicSetup.Layout.ANY).prepare(null))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining(cluster.name(topic) + " has " + settings.substring(settings.indexOf(' ') + 1))
                    .matches(refusal -> refusal.getMessage().contains("turnlog erase --older-than")
                            == settings.startsWith("retention"));
        }
    }
}
