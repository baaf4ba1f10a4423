package dev.turnlog.read.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.Source;
import dev.turnlog.model.Usage;
import dev.turnlog.model.View;
import dev.turnlog.records.Message;
import dev.turnlog.support.Json;
import dev.turnlog.support.Times;
import java.io.IOException;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A conversation as a trajectory in the Agent Trajectory Interchange Format, version 1.8. */
public final class Atif implements JsonFormat.Writing {
    private static final String NOTES =
            "An assistant message becomes a step for each run of text and the tool calls after it, "
                    + "which may span several model requests. The message's metrics are on its last step. final_metrics also "
                    + "covers undone turns. Replies from other agents are system steps. Images are named by hash in extra.";

    private final Conversation conversation;
    private final View view;
    private final boolean notes;
    private int steps;

    public Atif(Conversation conversation, View view, boolean notes) {
        this.conversation = conversation;
        this.view = view;
        this.notes = notes;
    }

    @Override
    public void to(JsonGenerator json) throws IOException {
        HistoryThread thread = conversation.thread();
        json.writeStartObject();
        json.writeStringField("schema_version", "ATIF-v1.8");
        json.writeStringField("session_id", thread.threadId());
        json.writeStringField("trajectory_id", thread.threadId());
        ObjectNode agent =
                Json.object().put("name", "codex").put("version", requireNonNullElse(thread.codexVersion(), "unknown"));
        json.writeFieldName("agent");
        Json.write(
                thread.config().model() == null
                        ? agent
                        : agent.put("model_name", thread.config().model()),
                json);
        json.writeArrayFieldStart("steps");
        for (Iterator<? extends HistoryEntry> entries =
                        (notes ? conversation.entries(view) : conversation.messages(view)).iterator();
                entries.hasNext(); ) {
            entry(entries.next(), json);
        }
        if (steps == 0) {
            // Validators demand a step.
            Json.write(
                    Json.object()
                            .put("step_id", ++steps)
                            .put("source", "system")
                            .put("message", ""),
                    json);
        }
        json.writeEndArray();
        json.writeStringField("notes", NOTES);
        json.writeFieldName("final_metrics");
        Json.write(metrics("total_", thread.usage()).put("total_steps", steps), json);
        json.writeEndObject();
    }

    private void entry(HistoryEntry entry, JsonGenerator json) throws IOException {
        HistoryMessage message = entry instanceof HistoryMessage held ? held : null;
        String source = message == null || message.origin() != null
                ? "system"
                : Map.of(Message.USER, "user", Message.ASSISTANT, "agent").getOrDefault(message.role(), "system");
        ObjectNode step = step(entry, source);
        for (MessagePart part : entry.parts()) {
            if (step.has("tool_calls") && !(part instanceof MessagePart.ToolPart)) {
                Json.write(step, json);
                step = step(entry, source);
            }
            if (part instanceof MessagePart.TextPart text) {
                append(step, "message", text.text());
            } else if (part instanceof MessagePart.ReasoningPart reasoning) {
                append(step, source.equals("agent") ? "reasoning_content" : "message", reasoning.text());
            } else if (part instanceof MessagePart.ImagePart image) {
                step.withArray("/extra/images").add(image.sha256());
            } else if (part instanceof MessagePart.ToolPart tool && source.equals("agent")) {
                call(step, tool, null);
            }
        }
        if (message != null && message.usage() != null && source.equals("agent")) {
            step.set("metrics", metrics("", message.usage()));
        }
        Json.write(step, json);
    }

    private ObjectNode step(HistoryEntry entry, String source) {
        ObjectNode step =
                Json.object().put("step_id", ++steps).put("source", source).put("message", "");
        Instant time = Times.parse(entry.timestamp());
        if (time != null) {
            step.put("timestamp", time.toString());
        }
        ObjectNode extra = step.putObject("extra").put("id", entry.id());
        if (entry instanceof HistoryMessage message) {
            Long position =
                    message.source() == Source.SNAPSHOT ? message.nativePosition() : Long.valueOf(message.position());
            if (position != null && position < conversation.thread().inheritedBefore()) {
                step.put("is_copied_context", true);
            }
            if (message.origin() != null) {
                extra.set("origin", Json.objectIn(message.origin()));
            }
        }
        return step;
    }

    private static void append(ObjectNode step, String field, String text) {
        String before = step.path(field).asText("");
        step.put(field, before.isEmpty() ? text : before + Message.JOINT + text);
    }

    private static void call(ObjectNode step, MessagePart.ToolPart tool, @Nullable String parent) {
        JsonNode arguments = Json.objectIn(tool.input());
        ObjectNode call = step.withArray("/tool_calls")
                .addObject()
                .put("tool_call_id", tool.callId())
                .put("function_name", tool.name());
        call.set("arguments", arguments.isObject() ? arguments : Json.object().put("input", tool.input()));
        if (parent != null) {
            call.putObject("extra").put("parent_call_id", parent);
        }
        if (tool.output() != null) {
            step.withArray("/observation/results")
                    .addObject()
                    .put("source_call_id", tool.callId())
                    .put("content", tool.output());
        }
        tool.children().forEach(child -> call(step, child, tool.callId()));
    }

    private static ObjectNode metrics(String prefix, Usage usage) {
        return Json.object()
                .put(prefix + "prompt_tokens", usage.inputTokens())
                .put(prefix + "completion_tokens", usage.outputTokens())
                .put(prefix + "cached_tokens", usage.cachedInputTokens());
    }
}
