package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnlog.history.Picture;
import dev.turnlog.model.NoteKind;
import dev.turnlog.support.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses response items, which record what the model saw and produced: messages, reasoning, tool calls and results. */
final class ResponseItems {
    static Event read(JsonNode item, String typePrefix) {
        String type = LineParser.typeOf(item);
        return switch (type) {
            case "message" -> message(item);
            case "reasoning" -> {
                List<String> fragments = ContentList.of(item.path("summary")).texts();
                fragments.addAll(ContentList.of(item.path("content")).texts());
                yield isInjected(item)
                        ? new Event.Aside(NoteKind.INJECTED, String.join("\n", fragments), List.of())
                        : new Event.Output(null, true, Event.Channel.ITEM, fragments);
            }
            case "function_call" -> call(item, "function", "arguments");
            case "custom_tool_call" -> call(item, "custom_tool", "input");
            case "local_shell_call" -> call(item, "local_shell", "action");
            case "tool_search_call" -> call(item, "tool_search", "arguments");
            case "web_search_call" -> call(item, "web_search", "action");
            case "image_generation_call" -> generatedImage(item);
            case "function_call_output", "custom_tool_call_output", "local_shell_call_output" ->
                result(item, item.path("output"));
            case "tool_search_output" -> result(item, TextNode.valueOf(Json.text(item.path("tools"))));
            case "agent_message" ->
                AgentMail.read(item, ContentList.of(item.path("content")).joined(""));
            case "compaction",
                    "compaction_summary",
                    "context_compaction",
                    "ghost_snapshot",
                    "additional_tools",
                    "configuration_update" -> LineParser.SKIPPED;
            default -> new Event.Unknown(typePrefix + type);
        };
    }

    private static boolean isInjected(JsonNode item) {
        return Markers.isOutsideTurns(turnId(item));
    }

    static @Nullable String turnId(JsonNode item) {
        return item.path("internal_chat_message_metadata_passthrough")
                .path("turn_id")
                .textValue();
    }

    private static Event message(JsonNode item) {
        ContentList content = ContentList.of(item.path("content"));
        boolean injected = isInjected(item);
        String role = item.path("role").asText();
        if (role.equals("user")) {
            return userItem(content, injected);
        }
        if (role.equals("assistant")) {
            Event mail = content.texts().size() == 1
                    ? AgentMail.inText(content.texts().get(0))
                    : null;
            if (mail != null) {
                return mail;
            }
            if (!injected) {
                return new Event.Output(null, false, Event.Channel.ITEM, content.texts());
            }
        }
        return new Event.Aside(NoteKind.INJECTED, content.joined("\n"), content.pictures());
    }

    private static Event userItem(ContentList content, boolean injected) {
        if (!content.pictures().isEmpty()) {
            content.texts().removeIf(Markers::wrapsImage);
        }
        String text = content.joined("\n");
        Event otherwise = AgentMail.inNotification(text);
        if (otherwise == null) {
            NoteKind kind = Markers.isShellCommand(text) ? NoteKind.SHELL_COMMAND : NoteKind.INJECTED;
            otherwise = new Event.Aside(kind, text, content.pictures());
        }
        boolean marked = injected || content.texts().stream().anyMatch(Markers::isInjected);
        return new Event.UserItem(text, content.pictures(), otherwise, marked);
    }

    private static Event call(JsonNode item, String unnamed, String inputField) {
        String name = requireNonNullElse(Json.name(item, "name"), unnamed);
        String input = Json.text(item.path(inputField));
        return isInjected(item)
                ? new Event.Aside(NoteKind.INJECTED, name + " " + input, List.of())
                : new Event.ToolCall(Json.name(item, "call_id", "id"), name, input, null, List.of());
    }

    private static Event generatedImage(JsonNode item) {
        String result = item.path("result").asText("");
        return new Event.ToolCall(
                Json.name(item, "call_id", "id"),
                "image_generation",
                item.path("revised_prompt").asText(""),
                result.isEmpty() ? null : "",
                result.isEmpty() ? List.of() : List.of(Picture.generated(result)));
    }

    private static Event result(JsonNode item, JsonNode output) {
        String callId = Json.name(item, "call_id");
        if (callId == null && item.has("output")) {
            return Remarks.delivery(Event.Channel.ITEM, item);
        }
        ContentList content = ContentList.of(output);
        String text = output.isArray() ? content.joined("\n") : Json.text(output);
        return callId == null
                ? new Event.Aside(NoteKind.INJECTED, text, content.pictures())
                : new Event.ToolResult(
                        callId, text, output.isArray() ? content.texts() : List.of(text), content.pictures());
    }
}
