package dev.turnlog.rules.snapshot;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import dev.turnlog.support.Json.Shape;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Parses a snapshot as a stream, one message at a time. It skips persistence notices, the placeholder entries with
 * which cc-web tells the user that it has trimmed older messages.
 */
public final class SnapshotParser {
    private static final Set<String> FIELDS = Set.of(
            "id", "agent", "codexThreadId", "title", "updated", "historySnapshotBaseIndex", "historySnapshotCount");

    private static final Shape MESSAGE = Shape.of("""
            role content timestamp id messageId clientMessageId codexAppTurnKey nativeTurnKey replyToRequestId
            crossConversation ccwebPersistenceNotice toolCalls attachments
            """);

    private static final Shape NAMES = Shape.of("""
                    role timestamp id messageId clientMessageId codexAppTurnKey nativeTurnKey replyToRequestId
                    ccwebPersistenceNotice attachments
                    """)
            .with("crossConversation", Shape.of("replyRequestId"))
            .with("toolCalls", Shape.of("id name kind"));

    private static final int MESSAGES = 1_000_000;

    private SnapshotParser() {}

    /**
     * Validates a file in little memory, and returns its top-level fields, or nothing if it is JSON but not a snapshot.
     */
    public static Optional<Snapshot> skim(InputStream file) throws IOException {
        return read(file, NAMES, SnapshotParser::message);
    }

    /** Parses a file in full, and passes each message that is not a persistence notice to the consumer. */
    public static Optional<Snapshot> read(InputStream file, Consumer<SavedMessage> messages) throws IOException {
        return read(file, MESSAGE, node -> messages.accept(message(node)));
    }

    private static Optional<Snapshot> read(InputStream file, Shape shape, Consumer<JsonNode> messages)
            throws IOException {
        try (JsonParser parser = Json.FACTORY.createParser(file)) {
            JsonToken first = parser.nextToken();
            if (first == null) {
                throw new Json.Refused("the file is empty");
            }
            if (first != JsonToken.START_OBJECT) {
                return Optional.empty();
            }
            ObjectNode top = Json.object();
            int entries = -1;
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("messages")) {
                    entries = Math.max(entries, 0) + entries(parser, shape, messages);
                } else if (FIELDS.contains(name)) {
                    top.set(name, Json.read(parser, Shape.WHOLE));
                } else {
                    parser.skipChildren();
                }
            }
            if (parser.nextToken() != null) {
                throw new Json.Refused("more follows the snapshot, as when a save is under way");
            }
            return entries < 0 ? Optional.empty() : Optional.of(snapshot(top, entries));
        }
    }

    private static int entries(JsonParser parser, Shape shape, Consumer<JsonNode> messages) throws IOException {
        int entries = 0;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            JsonNode message = Json.read(parser, shape);
            if (!message.isObject()) {
                throw new Json.Refused("message " + entries + " is not an object");
            }
            if (!isNotice(message)) {
                if (++entries > MESSAGES) {
                    throw new Json.Refused("more than " + MESSAGES + " messages");
                }
                messages.accept(message);
            }
        }
        return entries;
    }

    public static boolean isNotice(JsonNode message) {
        JsonNode notice = message.path("ccwebPersistenceNotice");
        return notice.asBoolean(!notice.isMissingNode() && !notice.isNull());
    }

    private static Snapshot snapshot(JsonNode top, int entries) {
        String threadId = Json.name(top, "codexThreadId");
        if (threadId != null && !Limits.isThreadId(threadId)) {
            throw new Json.Refused("codexThreadId is not a thread id");
        }
        String agent = requireNonNullElse(Json.name(top, "agent"), threadId == null ? "claude" : "codex");
        String title = top.path("title").asText("");
        return new Snapshot(
                Json.name(top, "id"),
                agent,
                agent.equals("codex") ? threadId : null,
                title.isBlank() ? null : title,
                Json.name(top, "updated"),
                number(top.path("historySnapshotBaseIndex")),
                number(top.path("historySnapshotCount")),
                entries);
    }

    private static @Nullable Long number(JsonNode value) {
        return value.isNumber() ? value.asLong() : null;
    }

    private static SavedMessage message(JsonNode message) {
        var calls = new ArrayList<SavedMessage.ToolCall>();
        for (JsonNode call : message.path("toolCalls")) {
            calls.add(new SavedMessage.ToolCall(
                    Json.name(call, "id"),
                    requireNonNullElse(Json.name(call, "name", "kind"), "tool"),
                    Json.text(call.path("input")),
                    call.hasNonNull("result") ? Json.text(call.path("result")) : null));
        }
        var attachments = new ArrayList<SavedMessage.Attachment>();
        for (JsonNode attachment : message.path("attachments")) {
            attachments.add(
                    new SavedMessage.Attachment(Json.name(attachment, "mime"), Json.path(attachment, "filename")));
        }
        String requestId = Json.name(message, "replyToRequestId");
        JsonNode cross = message.path("crossConversation");
        return new SavedMessage(
                requireNonNullElse(Json.name(message, "role"), "unknown"),
                Json.text(message.path("content")),
                Json.name(message, "timestamp"),
                Json.name(message, "id", "messageId"),
                Json.name(message, "clientMessageId"),
                Json.name(message, "codexAppTurnKey"),
                Json.name(message, "nativeTurnKey"),
                requestId != null ? requestId : Json.name(cross, "replyRequestId"),
                cross.isObject() ? cross : MissingNode.getInstance(),
                calls,
                attachments);
    }
}
