package dev.turnlog.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far a {@link Follower} has delivered the history. Store {@link #toString}, and read it back with {@link #parse}.
 *
 * @param topicId the Kafka ids of the topics, which change if a topic is recreated
 * @param time when the follower was last caught up, which shows whether tombstones may have expired since
 * @param offsets the offset to resume from, by topic and partition
 */
public record Position(String topicId, Instant time, Map<String, Long> offsets) {
    public Position {
        offsets = Collections.unmodifiableMap(new TreeMap<>(offsets));
    }

    public static Position parse(String text) {
        JsonNode json = Json.objectIn(text);
        if (!json.path("topicId").isTextual() || !json.path("time").isNumber()) {
            throw new IllegalArgumentException("not a saved position");
        }
        var offsets = new HashMap<String, Long>();
        json.path("offsets")
                .properties()
                .forEach(entry -> offsets.put(entry.getKey(), entry.getValue().asLong()));
        return new Position(
                json.path("topicId").asText(),
                Instant.ofEpochMilli(json.path("time").asLong()),
                offsets);
    }

    @Override
    public String toString() {
        ObjectNode json = Json.object().put("topicId", topicId).put("time", time.toEpochMilli());
        offsets.forEach(json.putObject("offsets")::put);
        return Json.text(json);
    }
}
