package dev.turnlog.transcript.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.codex.Event.Channel;

/** Parses the lines that are no message or tool call, but can be the only copy of what a person said or saw. */
final class Remarks {
    static Event goal(Channel channel, String objective) {
        return objective.isBlank() ? LineParser.SKIPPED : new Event.Goal(channel, objective);
    }

    static Event delivery(Channel channel, JsonNode item) {
        JsonNode output = item.path("output");
        ContentList content = ContentList.of(output);
        String text = output.isArray() ? content.joined("\n") : Json.text(output);
        String tool = item.path("name").asText("");
        return tool.equals("goal_objective") && !text.isBlank()
                ? new Event.Goal(channel, text)
                : new Event.Delivery(channel, item.path("id").textValue(), tool, text, content.pictures());
    }

    static Event realtime(JsonNode item) {
        String type = LineParser.typeOf(item);
        JsonNode transcript = item.path("channels").path("voice_transcript");
        return switch (type) {
            case "transcript_segment" -> speech(item);
            case "frame" -> transcript.isObject() ? speech(transcript) : new Event.Unknown("realtime_item/frame");
            // These only mark a session's ends, or point to an input or an answer that has its own line.
            case "realtime_session_started",
                    "realtime_session_closed",
                    "bem_item_promoted",
                    "turn_input_accepted",
                    "session_end_input_saved" -> LineParser.SKIPPED;
            default -> new Event.Unknown("realtime_item/" + type);
        };
    }

    private static Event speech(JsonNode transcript) {
        String text = transcript.path("text").asText("");
        return text.isBlank()
                ? LineParser.SKIPPED
                : new Event.Speech(transcript.path("role").asText("unknown"), text);
    }

    /** The verdict of Codex's own reviewer on an action that needed approval. */
    static Event assessment(JsonNode event) {
        String status = event.path("status").asText("");
        if (status.equals("in_progress")) {
            return LineParser.SKIPPED;
        }
        String verdict = "Approval review " + status + ": " + Json.text(event.path("action"));
        return new Event.Notice((verdict + "\n" + event.path("rationale").asText("")).strip());
    }

    static Event notice(String label, JsonNode text) {
        return text.asText("").isBlank() ? LineParser.SKIPPED : new Event.Notice(label + text.asText());
    }
}
