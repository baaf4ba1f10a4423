package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Usage;
import dev.turnlog.records.Gist;
import dev.turnlog.support.Json;
import dev.turnlog.support.Json.Shape;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.ParsedLine;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses one rollout line from any Codex version. Lines can be huge, so it decodes only the fields that a rule uses.
 * The fields may come in any order.
 */
public final class LineParser {
    static final Event SKIPPED = new Event.Skipped();

    private static final String NO_TYPE = "(no type)";

    private static final String ITEM_FIELDS = """
            type id role content summary name call_id arguments input output action tools result revised_prompt
            author recipient internal_chat_message_metadata_passthrough namespace status git
            """;

    private static final Shape USAGE =
            Shape.of("input_tokens cached_input_tokens output_tokens reasoning_output_tokens cache_write_input_tokens");

    private static final Shape SETTINGS = Shape.of(
                    "model cwd approval_policy sandbox_policy permission_profile reasoning_effort service_tier model_provider_id")
            .with("collaboration_mode", Shape.of("mode"));

    private static final Shape PAYLOAD = Shape.of(ITEM_FIELDS + """
            timestamp cwd cli_version source thread_source parent_thread_id forked_from_id history_mode history_base
            subagent_history_start_ordinal turn_id started_at collaboration_mode_kind last_agent_message error reason
            message text client_id images local_images delivery num_turns response_id codex_error_info
            model approval_policy sandbox_policy permission_profile command aggregated_output changes stdout stderr
            invocation query audio local_audio audio_references file_ids image_order results saved_path file_id fileId
            failure tool content_items prompt status statuses path thread_name rationale questions
            agent_path agent_nickname originator effort service_tier duration_ms time_to_first_token_ms rate_limits
                    exit_code duration success started_at_ms

            """)
            .with("collaboration_mode", Shape.of("mode"))
            .with("thread_settings", SETTINGS)
            .with("goal", Shape.of("objective"))
            .with("channels", Shape.of("voice_transcript"))
            .with("usage", USAGE)
            .with("thread_token_usage", USAGE)
            .with("info", Shape.of("last_token_usage total_token_usage"))
            .with("item", Shape.of("""
                    type id client_id content delivery summary_text raw_content command aggregated_output changes
                    stdout server tool arguments result error query action path prompt agents_states content_items
                    kind results revised_prompt revisedPrompt saved_path savedPath file_id fileId failure duration_ms
                    durationMs source name call_id output status exit_code duration success
                    """));

    private static final Shape LINE = Shape.of(ITEM_FIELDS + " timestamp ordinal record_type")
            .with("metadata", Shape.of("inherited_user_message compaction_output"))
            .with("payload", PAYLOAD);

    private LineParser() {}

    public static ParsedLine<CodexLine> parse(byte[] bytes, int offset, int length) {
        return ParsedLine.of(bytes, offset, length, LineParser::read);
    }

    public static CodexLine read(JsonParser parser) throws IOException {
        JsonNode line = Json.read(parser, LINE);
        String type = Json.name(line, "type");
        JsonNode payload = line.path("payload");
        boolean bare = payload.isMissingNode();
        if (type != null && !bare && !payload.isObject() && isWrapper(type)) {
            throw new Json.Refused("the payload is not an object");
        }
        Event event = type == null ? untyped(line) : bare ? ResponseItems.read(line, "") : wrapped(type, payload, line);
        return new CodexLine(
                event,
                bare ? line : payload,
                Json.name(line, "timestamp"),
                line.path("ordinal").asLong(-1),
                payload.has("turn_id") ? payload.path("turn_id").textValue() : ResponseItems.turnId(payload),
                "event_msg".equals(type),
                bare,
                line.path("metadata").path("inherited_user_message").asBoolean());
    }

    static String typeOf(JsonNode payload) {
        return requireNonNullElse(Json.name(payload, "type"), NO_TYPE);
    }

    private static boolean isWrapper(String type) {
        return type.equals("event_msg") || type.equals("response_item") || type.equals("session_meta");
    }

    private static Event untyped(JsonNode line) {
        if (line.has("record_type")) {
            return SKIPPED;
        }
        return line.has("id") && line.has("timestamp") ? header(line) : new Event.Unknown(NO_TYPE);
    }

    private static Event wrapped(String type, JsonNode payload, JsonNode line) {
        return switch (type) {
            case "session_meta" -> header(payload);
            case "response_item" ->
                line.path("metadata").path("compaction_output").asBoolean()
                        ? SKIPPED
                        : ResponseItems.read(payload, "response_item/");
            case "event_msg" -> EventMessages.read(payload);
            case "turn_context" -> turnContext(payload);
            case "compacted" -> new Event.Compacted(payload.path("message").asText(""));
            case "token_usage_record" -> usageRecord(payload);
            case "inter_agent_communication" -> AgentMail.read(payload, Json.text(payload.path("content")));
            case "realtime_item" -> Remarks.realtime(payload);
            // The user's answers to the model's questions are also the output of the call that asked.
            case "retained_context" -> ToolEvents.inner(payload, "request_user_input", "arguments", "questions");
            case "inter_agent_communication_metadata", "world_state", "dynamic_tools_updated", "security_risk_score" ->
                SKIPPED;
            default -> new Event.Unknown(type);
        };
    }

    private static Event usageRecord(JsonNode payload) {
        Usage total = EventMessages.usage(payload.path("thread_token_usage"));
        long fingerprint = Gist.hashOf(payload.path("response_id").asText()
                + total.totalTokens()
                + payload.path("turn_id").asText());
        return new Event.UsageRecord(fingerprint, EventMessages.usage(payload.path("usage")), total);
    }

    private static Event turnContext(JsonNode payload) {
        String turnId = Json.name(payload, "turn_id", "id");
        return new Event.Settings(Markers.isOutsideTurns(turnId) ? null : turnId, EventMessages.config(payload));
    }

    static @Nullable String parentIn(JsonNode meta) {
        String parent = Json.name(meta, "parent_thread_id");
        return parent != null
                ? parent
                : Json.name(meta.path("source").path("subagent").path("thread_spawn"), "parent_thread_id");
    }

    private static Event header(JsonNode meta) {
        String id = Json.name(meta, "id");
        if (id == null || !Limits.isThreadId(id)) {
            throw new Json.Refused("the header has no usable thread id");
        }
        JsonNode spawn = meta.path("source").path("subagent");
        String parent = parentIn(meta);
        String forkedFrom = Json.name(meta, "forked_from_id");
        JsonNode base = meta.path("history_base");
        String baseId = Json.name(base, "thread_id");
        return new Event.Header(
                id,
                Json.name(meta, "timestamp"),
                Json.path(meta, "cwd"),
                Json.name(meta, "cli_version"),
                forkedFrom,
                parent,
                agentName(meta, spawn.path("thread_spawn")),
                // Codex's review sub-agent, whose source is a plain string, copies no lines. Its turn shares an id with
                // a turn in the parent's file, and would be mistaken for a copy.
                forkedFrom != null || spawn.isTextual() ? forkedFrom : parent,
                parent != null
                        || !spawn.isMissingNode()
                        || "subagent".equals(meta.path("thread_source").asText()),
                "paginated".equals(meta.path("history_mode").asText()),
                baseId == null
                        ? null
                        : new Event.HistoryBase(
                                baseId, Math.max(0, base.path("end_byte_offset").asLong())),
                meta.path("subagent_history_start_ordinal").asLong());
    }

    /** A name that is too long is left out, since it is no reason to refuse the whole file. */
    private static @Nullable String agentName(JsonNode meta, JsonNode spawn) {
        for (String field : List.of("agent_path", "agent_nickname")) {
            for (JsonNode holder : List.of(meta, spawn)) {
                String name = holder.path(field).asText("");
                if (!name.isBlank() && name.length() <= Limits.PATH_CHARS) {
                    return name;
                }
            }
        }
        return null;
    }
}
