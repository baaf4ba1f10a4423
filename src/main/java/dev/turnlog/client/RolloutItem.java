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
 * One line of a rollout, without the timestamp and line number that a store adds.
 *
 * @param type such as {@code response_item} for what the model sees, or {@code event_msg} for what the user sees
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

    /**
     * A message as the model sees it. One with the user's role and no matching event counts as injected context, and
     * not as a message of the history. For a prompt, use {@link #userInput}.
     */
    public static RolloutItem message(String role, String text) {
        ObjectNode item = Json.object().put("type", "message").put("role", role);
        item.putArray("content")
                .addObject()
                .put("type", role.equals(Message.ASSISTANT) ? "output_text" : "input_text")
                .put("text", text);
        return new RolloutItem(RESPONSE_ITEM, Json.text(item));
    }

    /**
     * A human's prompt as Codex stores it: a response item and an event. The client id becomes its id in the history.
     */
    public static List<RolloutItem> userInput(String clientId, String text) {
        return List.of(
                message(Message.USER, text),
                event("user_message", Json.object().put("client_id", clientId).put("message", text)));
    }

    /** A fragment of the agent's answer as Codex stores it: an event and a response item. */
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

    /**
     * Encodes this item as a line with the current time. The ordinal is its line number, or -1 in a file without them.
     */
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
