package dev.turnlog.transcript.ccweb;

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
import java.util.Map;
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
            "id",
            "agent",
            "codexThreadId",
            "claudeSessionId",
            "title",
            "cwd",
            "updated",
            "historySnapshotBaseIndex",
            "historySnapshotCount");

    private static final Map<String, String> THREAD_FIELDS =
            Map.of("codex", "codexThreadId", "claude", "claudeSessionId");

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

    private final JsonParser parser;
    private final Shape shape;
    private final ObjectNode top = Json.object();
    private boolean inMessages;
    private boolean hasMessages;
    private boolean ended;
    private int entries;
    private int unusable;
    private @Nullable String firstUnusable;

    private SnapshotParser(InputStream file, Shape shape) throws IOException {
        this.parser = Json.FACTORY.createParser(file);
        this.shape = shape;
        JsonToken first = parser.nextToken();
        if (first == null) {
            throw new Json.Refused("the file is empty");
        }
        ended = first != JsonToken.START_OBJECT;
    }

    /** Opens a file whose messages the caller takes one at a time, with {@link #next}. */
    public static SnapshotParser open(InputStream file) throws IOException {
        return new SnapshotParser(file, MESSAGE);
    }

    /** Checks a file and reads all but its messages, in little memory. The result is empty for JSON that is no snapshot. */
    public static Optional<Snapshot> skim(InputStream file) throws IOException {
        return new SnapshotParser(file, NAMES).readAll(message -> {});
    }

    /** Hands over each message that is not a persistence notice. */
    public static Optional<Snapshot> read(InputStream file, Consumer<SavedMessage> messages) throws IOException {
        return open(file).readAll(messages);
    }

    private Optional<Snapshot> readAll(Consumer<SavedMessage> messages) throws IOException {
        try (parser) {
            for (SavedMessage message = next(); message != null; message = next()) {
                messages.accept(message);
            }
        }
        return snapshot();
    }

    /** The next message, or null at the end of the file. */
    public @Nullable SavedMessage next() throws IOException {
        while (!ended) {
            if (!inMessages) {
                readField();
            } else if (parser.nextToken() == JsonToken.END_ARRAY) {
                inMessages = false;
            } else {
                SavedMessage message = readEntry();
                if (message != null) {
                    return message;
                }
            }
        }
        return null;
    }

    private void readField() throws IOException {
        String name = parser.nextFieldName();
        if (name == null) {
            ended = true;
            if (parser.nextToken() != null) {
                throw new Json.Refused("more follows the snapshot, as when a save is under way");
            }
        } else if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("messages")) {
            inMessages = true;
            hasMessages = true;
        } else if (FIELDS.contains(name)) {
            top.set(name, Json.read(parser, Shape.WHOLE));
        } else {
            parser.skipChildren();
        }
    }

    /** Returns null for a notice, and for an entry that is no usable message. That costs the snapshot no other message. */
    private @Nullable SavedMessage readEntry() throws IOException {
        JsonNode entry = Json.read(parser, shape);
        if (isNotice(entry)) {
            return null;
        }
        if (++entries > Limits.SNAPSHOT_MESSAGES) {
            throw new Json.Refused("more than " + Limits.SNAPSHOT_MESSAGES + " messages");
        }
        try {
            if (!entry.isObject()) {
                throw new Json.Refused("it is not an object");
            }
            return message(entry);
        } catch (Json.Refused e) {
            firstUnusable = unusable++ == 0 ? "message " + (entries - 1) + ": " + e.getMessage() : firstUnusable;
            return null;
        }
    }

    public static boolean isNotice(JsonNode message) {
        JsonNode notice = message.path("ccwebPersistenceNotice");
        return notice.asBoolean(!notice.isMissingNode() && !notice.isNull());
    }

    /** All but the messages, once those have been read. It is empty for JSON that is no snapshot. */
    public Optional<Snapshot> snapshot() {
        if (!hasMessages) {
            return Optional.empty();
        }
        String agent = requireNonNullElse(
                Json.name(top, "agent"), Json.name(top, "codexThreadId") == null ? "claude" : "codex");
        String field = THREAD_FIELDS.get(agent);
        String threadId = field == null ? null : Json.name(top, field);
        if (threadId != null && !Limits.isThreadId(threadId)) {
            throw new Json.Refused(field + " is not a thread id");
        }
        String title = top.path("title").asText("");
        return Optional.of(new Snapshot(
                Json.name(top, "id"),
                agent,
                threadId,
                title.isBlank() ? null : title,
                top.path("cwd").textValue(),
                Json.name(top, "updated"),
                number(top.path("historySnapshotBaseIndex")),
                number(top.path("historySnapshotCount")),
                entries,
                unusable == 0
                        ? null
                        : unusable + " of the snapshot's messages cannot be used; the first is " + firstUnusable));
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
                    SavedCall.storedInput(call),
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
