package dev.turnlog.transcript.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.history.Picture;
import dev.turnlog.records.Excerpt;
import dev.turnlog.support.Json;
import dev.turnlog.support.Json.Shape;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One line, with only the fields that a rule uses. Most of a file's bytes are Claude Code's own prompts, which are never decoded.
 *
 * @param id its {@code uuid}. Lines that are no part of the conversation have none.
 */
record ClaudeLine(
        String type,
        @Nullable String id,
        @Nullable String parentId,
        @Nullable String timestamp,
        JsonNode fields) {
    private static final Shape FIELDS = Shape.of("""
 type subtype uuid parentUuid timestamp sessionId requestSessionId agentId isSidechain cwd gitBranch version entrypoint permissionMode
 effort isMeta isCompactSummary promptSource turnOrigin toolDenialKind toolCallEnded isApiErrorMessage error durationMs content
 customTitle aiTitle summary leafUuid
 """)
            .with("message", Shape.of("id model content stop_reason usage"))
            .with("attachment", Shape.of("type prompt commandMode"))
            .with("toolUseResult", Shape.of("backgroundTaskId returnCodeInterpretation durationMs totalDurationMs"))
            .with("origin", Shape.of("kind"))
            .with("forkedFrom", Shape.of("sessionId"))
            .with("turnPosition", Shape.of("turnIndex"));

    private static final Shape WITHOUT_TEXTS = Shape.of(
                    "type subtype uuid timestamp sessionId requestSessionId agentId isSidechain isMeta isCompactSummary turnOrigin")
            .with("message", Shape.of("id model"))
            .with("attachment", Shape.of("type commandMode"))
            .with("forkedFrom", Shape.of("sessionId"));

    private static final Set<String> USED = Set.of(
            "user",
            "assistant",
            "attachment",
            "custom-title",
            "ai-title",
            "summary",
            "fork-context-ref",
            "system/turn_duration",
            "system/local_command");

    /** Such a line says nothing for a history, though one with an id may be another's parent. */
    private static final Pattern BOOKKEEPING = Pattern.compile("""
 api-request.* | file-history-.* | queue-operation | last-prompt | cost-state | call-started | declined-call | mode | permission-mode
 | relocated | atis-latch | tools-used | agent-(name|color|setting) | tag | pr-link | worktree-state | progress
 | system/((micro)?compact_boundary | api_error | stop_hook_summary | informational | away_summary | \\(no\\ type\\))
 """, Pattern.COMMENTS);

    static ClaudeLine read(JsonParser parser) throws IOException {
        return read(parser, FIELDS);
    }

    /** For a line that is too long to hold, such as a prompt with images. */
    static ClaudeLine readWithoutTexts(JsonParser parser) throws IOException {
        return read(parser, WITHOUT_TEXTS);
    }

    private static ClaudeLine read(JsonParser parser, Shape shape) throws IOException {
        ObjectNode fields = Json.object();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            // These lines hold further copies of the conversation, in a field of the same name.
            Shape wanted =
                    name.equals("message") && fields.path("type").asText().startsWith("api-request")
                            ? null
                            : shape.fields().get(name);
            parser.nextToken();
            if (wanted == null) {
                parser.skipChildren();
            } else {
                fields.set(name, Json.read(parser, wanted));
            }
        }
        String type = requireNonNullElse(Json.name(fields, "type"), "(no type)");
        var line = new ClaudeLine(
                type.equals("system")
                        ? "system/" + requireNonNullElse(Json.name(fields, "subtype"), "(no type)")
                        : type,
                Json.name(fields, "uuid"),
                Json.name(fields, "parentUuid"),
                Json.name(fields, "timestamp"),
                fields);
        if (line.is("user") || line.is("assistant")) {
            line.check();
        } else if (line.isQueued()) {
            Picture.requireFew(fields.findValues("source").size());
        }
        Json.path(fields, "cwd");
        return line;
    }

    /** Applying a line cannot refuse it any more, so all that is limited is looked at here. */
    private void check() {
        if (!message().isObject()) {
            throw new Json.Refused("the message is not an object");
        }
        Json.name(message(), "id");
        Json.name(message(), "model");
        content()
                .blocks()
                .forEach(block -> Stream.of("id", "name", "tool_use_id").forEach(field -> Json.name(block, field)));
        Picture.requireFew(message().findValues("source").size());
    }

    boolean is(String wanted) {
        return type.equals(wanted);
    }

    boolean isKnown() {
        return USED.contains(type) || BOOKKEEPING.matcher(type).matches();
    }

    boolean isSkipped() {
        return is("attachment") ? !isQueued() : !USED.contains(type) && isKnown();
    }

    /** Whether it is input that came while a turn ran. */
    boolean isQueued() {
        return is("attachment")
                && fields.path("attachment").path("type").asText().equals("queued_command");
    }

    JsonNode message() {
        return fields.path("message");
    }

    Content content() {
        return new Content(
                is("attachment")
                        ? fields.path("attachment").path("prompt")
                        : message().path("content"));
    }

    boolean has(String flag) {
        return fields.path(flag).asBoolean();
    }

    /** A field that only the tables need. It is cut, and never a reason to refuse its line. */
    @Nullable
    String word(String field) {
        return wordIn(fields.path(field));
    }

    static @Nullable String wordIn(JsonNode value) {
        return value.isTextual() && !value.asText().isBlank() ? Excerpt.cut(value.asText(), Limits.NAME_CHARS) : null;
    }

    /** The other session that it was copied from, if it says so itself. Of a prompt, its own session counts too. */
    @Nullable
    String copiedFrom(String session, boolean isPrompt) {
        return Stream.of(
                        fields.path("forkedFrom").path("sessionId"),
                        fields.path("requestSessionId"),
                        fields.path("sessionId"))
                .limit(isPrompt ? 3 : 2)
                .map(JsonNode::textValue)
                .filter(other -> other != null && !other.equals(session) && Limits.isThreadId(other))
                .findFirst()
                .orElse(null);
    }
}
