package dev.turnlog.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.records.Message;
import dev.turnlog.support.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of a rollout, without its envelope.
 *
 * @param type such as {@code response_item} or {@code event_msg}
 * @param payload a JSON object in Codex's format
 */
public record RolloutItem(String type, String payload) {
    static final String RESPONSE_ITEM = "response_item";
    static final String HEADER = "session_meta";

    public RolloutItem {
        JsonNode parsed = Json.objectIn(payload);
        if (type.isEmpty() || !parsed.isObject()) {
            throw new IllegalArgumentException(
                    "an item has a type, and a JSON object within turnlog's limits as its payload");
        }
        payload = Json.text(parsed);
    }

    /** A message for the model's eyes. Alone it is injected context, and no message of the history. */
    public static RolloutItem message(String role, String text) {
        ObjectNode item = Json.object().put("type", "message").put("role", role);
        item.putArray("content")
                .addObject()
                .put("type", role.equals(Message.ASSISTANT) ? "output_text" : "input_text")
                .put("text", text);
        return new RolloutItem(RESPONSE_ITEM, Json.text(item));
    }

    /** A human's input, stored twice as Codex stores it. The client id becomes its id in the history. */
    public static List<RolloutItem> userInput(String clientId, String text) {
        return List.of(
                message(Message.USER, text),
                event("user_message", Json.object().put("client_id", clientId).put("message", text)));
    }

    /** A fragment of the answer, stored twice as Codex stores it. */
    public static List<RolloutItem> agentText(String text) {
        return List.of(event("agent_message", Json.object().put("message", text)), message(Message.ASSISTANT, text));
    }

    public static RolloutItem turnStarted(String turnId) {
        return event("task_started", Json.object().put("turn_id", turnId));
    }

    public static RolloutItem turnComplete(String turnId, @Nullable String lastAgentMessage) {
        return event("task_complete", Json.object().put("turn_id", turnId).put("last_agent_message", lastAgentMessage));
    }

    static RolloutItem event(String type, ObjectNode fields) {
        return new RolloutItem(
                "event_msg", Json.text(Json.object().put("type", type).setAll(fields)));
    }

    ObjectNode json() {
        return (ObjectNode) Json.objectIn(payload);
    }

    /** The ordinal is -1 in a file without ordinals. */
    byte[] line(long ordinal) {
        ObjectNode line = Json.object()
                .put(
                        "timestamp",
                        Instant.ofEpochMilli(System.currentTimeMillis()).toString());
        return (Json.text((ordinal < 0 ? line : line.put("ordinal", ordinal))
                                .put("type", type)
                                .set("payload", json())) + "\n")
                .getBytes(UTF_8);
    }
}
