package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.history.Picture;
import dev.turnlog.model.Config;
import dev.turnlog.model.Usage;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.codex.Event.Channel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses {@code event_msg} lines, which record what the user saw, in both the legacy and the paginated format. */
final class EventMessages {
    /** Events that repeat a response item, or say nothing about the conversation. */
    private static final Set<String> SKIPPED = Set.of(
            "context_compacted",
            "entered_review_mode",
            "exited_review_mode",
            "sub_agent_activity",
            "dynamic_tool_call_request",
            "item_started",
            "Plan",
            "HookPrompt",
            "SubAgentActivity",
            "EnteredReviewMode",
            "ExitedReviewMode",
            "ContextCompaction");

    /** These errors do not end the turn, so they must not mark it as failed. */
    private static final Set<String> HARMLESS_ERRORS = Set.of("thread_rollback_failed", "active_turn_not_steerable");

    static Event read(JsonNode event) {
        String type = LineParser.typeOf(event);
        String turnId = Json.name(event, "turn_id");
        return switch (type) {
            case "task_started", "turn_started" ->
                new Event.TurnStarted(
                        turnId,
                        event.path("started_at").isNumber()
                                ? event.path("started_at").asLong()
                                : null,
                        Json.name(event, "collaboration_mode_kind"));
            case "task_complete", "turn_complete" ->
                new Event.TurnComplete(turnId, lastAgentMessage(event), error(event.path("error")));
            case "turn_aborted" ->
                new Event.TurnAborted(turnId, event.path("reason").asText("interrupted"));
            case "error" ->
                HARMLESS_ERRORS.contains(variant(event.path("codex_error_info")))
                        ? Remarks.notice("", event.path("message"))
                        : new Event.Failed(event.path("message").asText(""));
            case "shutdown_complete" -> new Event.Shutdown();
            case "token_count" -> tokenCount(event.path("info"));
            case "thread_rolled_back" ->
                new Event.RolledBack(event.path("num_turns").asLong());
            case "thread_settings_applied" -> new Event.Settings(null, config(event.path("thread_settings")));
            case "user_message" -> userMessage(turnId, event);
            case "agent_message" -> text(turnId, event, event.path("message"));
            case "agent_reasoning", "agent_reasoning_raw_content" ->
                new Event.Output(
                        turnId,
                        true,
                        Channel.EVENT,
                        ContentList.of(event.path("text")).texts());
            case "thread_goal_updated" ->
                Remarks.goal(Channel.EVENT, event.path("goal").path("objective").asText(""));
            case "thread_name_updated" -> Remarks.notice("Thread renamed: ", event.path("thread_name"));
            case "undo_completed" -> Remarks.notice("", event.path("message"));
            case "guardian_assessment" -> Remarks.assessment(event);
            case "item_completed" -> item(turnId, event.path("item"));
            default -> other("event_msg/", type, event);
        };
    }

    private static Event item(@Nullable String turnId, JsonNode item) {
        String type = LineParser.typeOf(item);
        return switch (type) {
            case "UserMessage" -> {
                ContentList content = ContentList.of(item.path("content"));
                boolean hasAudio =
                        item.path("content").findValuesAsText("type").stream().anyMatch(kind -> kind.endsWith("audio"));
                yield new Event.UserEvent(
                        turnId, Json.name(item, "client_id"), content.joined(""), content.pictures(), hasAudio);
            }
            case "AgentMessage" -> text(turnId, item, item.path("content"));
            case "FunctionCallOutput" ->
                item.hasNonNull("call_id") ? LineParser.SKIPPED : Remarks.delivery(Channel.EVENT, item);
            case "Reasoning" -> {
                List<String> fragments =
                        ContentList.of(item.path("summary_text")).texts();
                fragments.addAll(ContentList.of(item.path("raw_content")).texts());
                yield new Event.Output(turnId, true, Channel.EVENT, fragments);
            }
            default -> other("item_completed/", type, item);
        };
    }

    private static Event other(String prefix, String type, JsonNode event) {
        Event tool = ToolEvents.read(type, event);
        if (tool != null) {
            return tool;
        }
        return SKIPPED.contains(type) ? LineParser.SKIPPED : new Event.Unknown(prefix + type);
    }

    private static Event text(@Nullable String turnId, JsonNode event, JsonNode content) {
        Channel channel = event.path("delivery").asText().equals("async") ? Channel.ALONE : Channel.EVENT;
        return new Event.Output(turnId, false, channel, ContentList.of(content).texts());
    }

    private static Event userMessage(@Nullable String turnId, JsonNode event) {
        var inline = new ArrayDeque<Picture>();
        var uploaded = new ArrayDeque<Picture>();
        event.path("images").forEach(url -> inline.add(Picture.ofUrl(url.asText())));
        event.path("file_ids").forEach(id -> uploaded.add(Picture.ofFileId(id.asText())));
        var pictures = new ArrayList<Picture>();
        for (JsonNode kind : event.path("image_order")) {
            Picture next = (kind.asText().equals("file") ? uploaded : inline).poll();
            if (next != null) {
                pictures.add(next);
            }
        }
        pictures.addAll(inline);
        pictures.addAll(uploaded);
        event.path("local_images").forEach(path -> pictures.add(Picture.at(path.asText())));
        Picture.requireFew(pictures.size());
        return new Event.UserEvent(
                turnId,
                Json.name(event, "client_id"),
                event.path("message").asText(""),
                pictures,
                !event.path("audio").isEmpty()
                        || !event.path("local_audio").isEmpty()
                        || !event.path("audio_references").isEmpty());
    }

    private static @Nullable String lastAgentMessage(JsonNode event) {
        String text = event.path("last_agent_message").textValue();
        return text != null && Markers.marksImport(text) ? null : text;
    }

    private static @Nullable String error(JsonNode error) {
        if (error.isMissingNode() || error.isNull()) {
            return null;
        }
        return Json.text(error.has("message") ? error.path("message") : error);
    }

    private static Event tokenCount(JsonNode info) {
        Usage total = usage(info.path("total_token_usage"));
        // A total of zero is not usage: either no request has been made yet, or Codex is marking a full context window.
        if (total.totalTokens() == 0) {
            return LineParser.SKIPPED;
        }
        JsonNode last = info.path("last_token_usage");
        return new Event.TokenCount(total, last.isObject() ? usage(last) : null);
    }

    static Usage usage(JsonNode usage) {
        return new Usage(
                usage.path("input_tokens").asLong(),
                usage.path("cached_input_tokens").asLong(),
                usage.path("output_tokens").asLong());
    }

    static Config config(JsonNode settings) {
        return new Config(
                Json.name(settings, "model"),
                Json.path(settings, "cwd"),
                optionalVariant(settings.path("approval_policy")),
                settings.hasNonNull("sandbox_policy")
                        ? optionalVariant(settings.path("sandbox_policy"))
                        : PermissionProfile.sandbox(settings.path("permission_profile")),
                Json.name(settings.path("collaboration_mode"), "mode"));
    }

    private static @Nullable String optionalVariant(JsonNode value) {
        return Json.name(Json.object().put("setting", variant(value)), "setting");
    }

    /** Codex is written in Rust. This finds the name of an enum variant, in any form that serde may serialize it. */
    private static String variant(JsonNode value) {
        if (!value.isObject() || value.isEmpty()) {
            return value.asText("");
        }
        return requireNonNullElse(
                Json.name(value, "type", "mode"), value.fieldNames().next());
    }
}
