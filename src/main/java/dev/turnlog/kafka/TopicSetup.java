package dev.turnlog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Failure;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Creates a set's missing topics from {@code topology/topics.json}, and refuses existing ones that would lose data. */
public final class TopicSetup {
    public static final int DEFAULT_PARTITIONS = 4;

    private static final String SIZE_LIMIT = "max.message.bytes";

    private final Cluster cluster;
    private final Layout layout;
    private final JsonNode definitions = definitions();

    /** What the operator asked for. For a null, the existing topics decide, or the default if there are none. */
    public record Layout(
            @Nullable Integer partitions, @Nullable Short replication) {
        public static final Layout ANY = new Layout(null, null);
    }

    public TopicSetup(Cluster cluster, Layout layout) {
        this.cluster = cluster;
        this.layout = layout;
    }

    /** Makes the whole set ready for a processor, which must have the settings that the set was made with. */
    public void prepare(@Nullable String replyPattern) {
        Optional<SetSettings> stored = cluster.storedSettings();
        SetSettings settings = stored.orElse(new SetSettings(
                SetSettings.FORMAT,
                cluster.connection().topicPrefix(),
                requireNonNullElse(replyPattern, ""),
                List.of()));
        if (stored.isPresent()) {
            cluster.assume(settings);
            ensure(EnumSet.allOf(Topic.class));
        } else {
            settings = create(settings);
        }
        if (replyPattern != null && !replyPattern.equals(settings.replyPattern())) {
            throw new Failure("the topics of " + cluster.connection().topicPrefix()
                    + " were built with the reply pattern '" + settings.replyPattern()
                    + "'; to change it, run `turnlog replay --to PREFIX --reply-pattern ...`");
        }
    }

    /** Makes a new set, and returns the settings that count: another process may have been first. */
    public SetSettings create(SetSettings settings) {
        cluster.assume(settings);
        ensure(EnumSet.allOf(Topic.class));
        try (var sender = new RecordSender(cluster, false)) {
            sender.post(Topic.SETTINGS, "settings", settings);
            sender.flush();
        }
        SetSettings first = cluster.storedSettings().orElseThrow();
        cluster.assume(first);
        return first;
    }

    public void ensure(Set<Topic> topics) {
        Map<Topic, Integer> existing = existing(topics);
        int partitions = layout.partitions() != null
                ? layout.partitions()
                : existing.entrySet().stream()
                        .filter(e -> perThread(e.getKey()))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(DEFAULT_PARTITIONS);
        check(existing, partitions);
        List<Topic> missing =
                topics.stream().filter(topic -> !existing.containsKey(topic)).toList();
        if (missing.isEmpty()) {
            return;
        }
        CreateTopicsResult created = cluster.admin()
                .createTopics(missing.stream()
                        .map(topic -> new NewTopic(
                                        cluster.name(topic),
                                        Optional.of(perThread(topic) ? partitions : 1),
                                        Optional.ofNullable(layout.replication()))
                                .configs(configOf(topic)))
                        .toList());
        try {
            Cluster.await(created.all());
        } catch (TopicExistsException raced) {
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            ensure(topics);
            return;
        }
        // A broker learns of a new topic a moment after the controller.
        for (int tries = 0; existing(topics).size() < topics.size() && tries < 500; tries++) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    private Map<Topic, Integer> existing(Set<Topic> topics) {
        Map<String, KafkaFuture<TopicDescription>> described = cluster.admin()
                .describeTopics(topics.stream().map(cluster::name).toList())
                .topicNameValues();
        var existing = new EnumMap<Topic, Integer>(Topic.class);
        for (Topic topic : topics) {
            try {
                int partitions = Cluster.await(requireNonNull(described.get(cluster.name(topic))))
                        .partitions()
                        .size();
                existing.put(topic, partitions);
                cluster.knows(topic, partitions);
            } catch (UnknownTopicOrPartitionException missing) {
                // It is created next.
            }
        }
        return existing;
    }

    private void check(Map<Topic, Integer> existing, int partitions) {
        var configs = Cluster.await(cluster.admin()
                .describeConfigs(existing.keySet().stream().map(this::resource).toList())
                .all());
        existing.forEach((topic, count) -> {
            if (perThread(topic) && count != partitions) {
                throw refusal(
                        topic,
                        "partitions",
                        count.toString(),
                        partitions
                                + (layout.partitions() == null
                                        ? ", as the set's other topics have"
                                        : " for --partitions; drop that flag, or use another --topic-prefix"));
            }
            var config = requireNonNull(configs.get(resource(topic)));
            definitions.path(topic.suffix()).path("required").properties().forEach(required -> {
                String actual = config.get(required.getKey()).value();
                if (!required.getValue().asText().equals(actual)) {
                    throw refusal(
                            topic,
                            required.getKey(),
                            actual,
                            required.getValue().asText());
                }
            });
            String limit = config.get(SIZE_LIMIT).value();
            if (Long.parseLong(limit) < Cluster.MAX_REQUEST_BYTES) {
                throw refusal(topic, SIZE_LIMIT, limit, "at least " + Cluster.MAX_REQUEST_BYTES);
            }
        });
    }

    private Failure refusal(Topic topic, String setting, String actual, String needed) {
        return new Failure(
                "topic " + cluster.name(topic) + " has " + setting + "=" + actual + ", and turnlog needs " + needed);
    }

    private ConfigResource resource(Topic topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, cluster.name(topic));
    }

    private boolean perThread(Topic topic) {
        return definitions.path(topic.suffix()).path("perThread").asBoolean();
    }

    private Map<String, String> configOf(Topic topic) {
        var config = new HashMap<>(Map.of(SIZE_LIMIT, "1048588"));
        for (String kind : List.of("required", "preferred")) {
            definitions
                    .path(topic.suffix())
                    .path(kind)
                    .properties()
                    .forEach(e -> config.put(e.getKey(), e.getValue().asText()));
        }
        return config;
    }

    private static JsonNode definitions() {
        try (InputStream in =
                requireNonNull(TopicSetup.class.getResourceAsStream("/dev/turnlog/topology/topics.json"))) {
            return Json.objectIn(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
