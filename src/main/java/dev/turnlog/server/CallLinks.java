package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.CallKind;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.query.CallParts;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the viewer of the other calls that a call leads to: the native one of a saved call, and the command of a poll. */
final class CallLinks {
    /** cc-web keeps so much of a result, and leaves no mark where it has cut. */
    private static final int SAVED_CHARS = 2000;

    private static final Pattern MCP_TOOL = Pattern.compile("\"tool\":\"([^\"]+)");
    private static final int COMMAND_COLUMNS = 200;

    private final Conversation conversation;
    private final CallParts parts;

    /** The keys of the calls of MCP tools that a saved one has been matched with. */
    private final Set<String> taken = new HashSet<>();

    CallLinks(Conversation conversation) {
        this.conversation = conversation;
        this.parts = new CallParts(conversation);
    }

    void write(HistoryEntry entry, MessagePart.ToolPart call, @Nullable CallRow row, JsonGenerator json)
            throws IOException {
        CallRow started = row == null || row.continuesCallId() == null
                ? null
                : conversation.call(row.continuesCallId()).orElse(null);
        if (started != null) {
            json.writeFieldName("continues");
            Json.write(
                    Json.object()
                            .put("messageId", started.messageId())
                            .put("callId", started.callId())
                            .put("command", Terminal.line(started.command(), COMMAND_COLUMNS)),
                    json);
        }
        if (entry instanceof HistoryMessage message && message.source() == Source.SNAPSHOT) {
            // A cut may also fall inside a surrogate pair.
            json.writeBooleanField(
                    "cutByCcWeb", Math.abs(requireNonNullElse(call.output(), "").length() - SAVED_CHARS) <= 1);
            CallRow own = row != null && parts.addressOf(row).isPresent()
                    ? row
                    : ofMcpTool(message, call).orElse(null);
            if (own != null) {
                writeNative(own, json);
            }
        }
    }

    /** The history matches saved calls by their commands and files, and such a call has neither. */
    private Optional<CallRow> ofMcpTool(HistoryMessage saved, MessagePart.ToolPart call) {
        if (!call.name().equalsIgnoreCase("McpToolCall") || !(conversation instanceof StoredConversation stored)) {
            return Optional.empty();
        }
        Matcher tool =
                MCP_TOOL.matcher(Json.objectIn(call.input()).path("input").asText(call.input()));
        if (!tool.find()) {
            return Optional.empty();
        }
        Optional<CallRow> found = stored.rowsOfTurns(
                        Table.CALLS, Stream.ofNullable(saved.turnId()).toList())
                .filter(row ->
                        row.kind() == CallKind.MCP && row.name().endsWith(tool.group(1)) && !taken.contains(row.key()))
                .min(Comparator.comparing(RowPlace::of, RowPlace.NEWEST_FIRST.reversed()));
        found.ifPresent(row -> taken.add(row.key()));
        return found;
    }

    private void writeNative(CallRow row, JsonGenerator json) throws IOException {
        MessagePart.ToolPart part = parts.of(row).orElse(null);
        if (part == null) {
            return;
        }
        ObjectNode call = Json.object().put("callId", part.callId());
        if (part.output() != null) {
            call.put("outputLength", part.output().length())
                    .put(
                            "outputUrl",
                            new CutPayloads(View.NATIVE)
                                    .url(
                                            row.threadId(),
                                            row.messageId(),
                                            parts.addressOf(row).orElseThrow(),
                                            "output"));
        }
        ArrayNode images = call.putArray("images");
        part.images()
                .forEach(image -> images.addObject()
                        .put("type", "image")
                        .put("mediaType", image.mediaType())
                        .put("sha256", image.sha256())
                        .put("path", image.path()));
        json.writeFieldName("native");
        Json.write(call, json);
    }
}
