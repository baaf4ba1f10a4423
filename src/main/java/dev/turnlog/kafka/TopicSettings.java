package dev.turnlog.kafka;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads and changes the settings of existing topics. A cluster may refuse any change, and an erasure goes on without it. */
public record TopicSettings(Cluster cluster) {

    private static ConfigResource resource(String topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic);
    }

    private Optional<ConfigEntry> entry(String topic, String setting) {
        return Optional.ofNullable(requireNonNull(Cluster.await(cluster.admin()
                                        .describeConfigs(List.of(resource(topic)))
                                        .all())
                                .get(resource(topic)))
                        .get(setting))
                .filter(entry -> entry.value() != null && !entry.value().isBlank());
    }

    /** A time that the broker does not report, or gives as -1, counts as endless. */
    public long millis(String topic, String setting) {
        return entry(topic, setting)
                .map(entry -> Long.parseLong(entry.value()))
                .filter(value -> value >= 0)
                .orElse(Long.MAX_VALUE);
    }

    /** The value that the topic has of its own, and not from the broker. */
    public Optional<String> own(String topic, String setting) {
        return entry(topic, setting)
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .map(ConfigEntry::value);
    }

    /** A null value leaves the setting to the broker. Returns false if the cluster refuses. */
    public boolean set(String topic, String setting, @Nullable String value) {
        var change = new AlterConfigOp(
                new ConfigEntry(setting, value),
                value == null ? AlterConfigOp.OpType.DELETE : AlterConfigOp.OpType.SET);
        try {
            Cluster.await(cluster.admin()
                    .incrementalAlterConfigs(Map.of(resource(topic), List.of(change)))
                    .all());
            return true;
        } catch (RetriableException outage) {
            throw outage;
        } catch (ApiException refused) {
            LoggerFactory.getLogger(TopicSettings.class).warn("{} of {} cannot be changed", setting, topic, refused);
            return false;
        }
    }
}
