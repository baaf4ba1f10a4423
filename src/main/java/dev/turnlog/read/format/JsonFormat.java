package dev.turnlog.read.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.model.ToolCalls;
import dev.turnlog.model.View;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.records.Rewrite;
import dev.turnlog.support.Json;
import dev.turnlog.support.Records;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOStream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** The JSON shapes of {@code export}, which {@code tail} and the server share. */
public final class JsonFormat {
    private final JsonGenerator json;
    private final Variant variant;

    /** The conversation whose rows add to what is written, and the finder of the current message's calls. */
    private @Nullable Conversation rows;

    private @Nullable ToolCalls calls;

    /** How a caller's messages differ from those of {@code export}. */
    public interface Variant {
        Variant EXPORT = new Variant() {};

        /** Says which conversation the next entries are of. */
        default void within(Conversation conversation) {}

        /** Adds fields to a message or a note. */
        default void extend(HistoryEntry entry, JsonGenerator json) throws IOException {}

        /** Adds fields to a part that is text or reasoning. */
        default void extend(HistoryEntry entry, String text, JsonGenerator json) throws IOException {}

        /** Adds fields to a call. */
        default void extend(HistoryEntry entry, MessagePart.ToolPart call, @Nullable CallRow row, JsonGenerator json)
                throws IOException {}

        /** Writes a tool's input or output. The address is the part's index, and its children's after dots. */
        default void payload(
                HistoryEntry entry, String address, String field, @Nullable String text, JsonGenerator json)
                throws IOException {
            json.writeStringField(field, text);
        }
    }

    public JsonFormat(OutputStream out) {
        this(out, Variant.EXPORT);
    }

    public JsonFormat(OutputStream out, Variant variant) {
        this.variant = variant;
        this.json = Uncheck.get(() -> Json.FACTORY.createGenerator(out));
        json.setRootValueSeparator(null)
                .setCharacterEscapes(new ControlEscapes())
                .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
    }

    public interface Writing {
        void to(JsonGenerator json) throws IOException;
    }

    /** Writes one value and a line feed. */
    public void line(Writing value) {
        Uncheck.run(() -> {
            value.to(json);
            json.writeRaw('\n');
            json.flush();
        });
    }

    public void line(JsonNode value) {
        line(out -> Json.write(value, out));
    }

    /** Writes one object, whose fields the caller writes, and a line feed. */
    public void object(Writing fields) {
        line(out -> {
            out.writeStartObject();
            fields.to(out);
            out.writeEndObject();
        });
    }

    /** Says which conversation the next threads and messages are of. Without that, the fields from its rows are null. */
    public JsonFormat within(Conversation conversation) {
        rows = conversation;
        variant.within(conversation);
        return this;
    }

    /** A thread's line, then a line for each message. */
    public void conversation(Conversation conversation, View view, boolean notes, boolean provenance) {
        within(conversation);
        line(unused -> thread(conversation.thread(), conversation.count(view), provenance));
        (notes ? conversation.entries(view) : conversation.messages(view))
                .forEach(entry -> line(unused -> entry(entry)));
    }

    public void thread(HistoryThread thread, int messageCount, boolean provenance) throws IOException {
        ThreadRow row = rows == null ? null : rows.row(Table.THREADS).orElse(null);
        thread(
                rows == null || !provenance
                        ? new ListedThread(thread, row, null)
                        : new ListedThread(thread, row, ListedThread.firstOriginOf(rows), Rewrite.of(rows)),
                messageCount,
                provenance);
    }

    /**
     * Provenance, owner and labels depend on who shipped a thread, and not on its files. Without {@code provenance},
     * the owner and labels are written only if the thread was listed with its origin.
     */
    public void thread(ListedThread listed, int messageCount, boolean provenance) throws IOException {
        HistoryThread thread = listed.thread();
        ThreadRow row = listed.row();

        json.writeStartObject();
        fields("kind", "thread", "threadId", thread.threadId(), "title", thread.title(), "status", thread.status());
        fields(
                "lastAgentMessage",
                thread.lastAgentMessage(),
                "error",
                thread.error(),
                "forkedFrom",
                thread.forkedFrom());
        fields("parentThreadId", thread.parentThreadId(), "sessionId", thread.sessionId());
        fields("agent", row == null ? null : Formats.of(row).agent());
        fields("threadKind", row == null ? null : row.kind(), "agentName", row == null ? null : row.agentName());
        fields("repository", row == null ? null : row.repository(), "branch", row == null ? null : row.branch());
        fields("createdAt", thread.createdAt(), "updatedAt", thread.updatedAt(), "messageCount", messageCount);
        fields("config", thread.config(), "usage", thread.usage(), "merge", thread.merge());
        fields("warnings", thread.warnings(), "unknownTypes", thread.unknownTypes());
        if (provenance || listed.origin() != null) {
            fields("owner", listed.owner(), "labels", listed.labels());
        }
        if (provenance) {
            fields("provenance", thread.provenance());
            json.writeArrayFieldStart("rewrites");
            for (int i = 0; i < listed.rewrites().size(); i++) {
                Rewrite rewrite = listed.rewrites().get(i);
                json.writeStartObject();
                fields("revision", i + 1, "time", Table.TIME.format(rewrite.time()), "host", rewrite.host());
                json.writeEndObject();
            }
            json.writeEndArray();
        }
        json.writeEndObject();
    }

    public void entry(HistoryEntry entry) throws IOException {
        calls = rows != null && entry instanceof HistoryMessage asked ? new ToolCalls(rows, asked) : null;
        json.writeStartObject();
        if (entry instanceof HistoryMessage message) {
            fields("kind", "message", "threadId", message.threadId(), "id", message.id(), "role", message.role());
            fields("source", message.source(), "timestamp", message.timestamp(), "turnId", message.turnId());
            fields("nativeId", message.nativeId(), "nativeTurnKey", message.nativeTurnKey());
            fields("codexAppTurnKey", message.codexAppTurnKey(), "replyToRequestId", message.replyToRequestId());
            fields("origin", message.origin() == null ? null : Json.objectIn(message.origin()));
            fields("status", message.status(), "usage", message.usage(), "position", message.position());
        } else if (entry instanceof HistoryNote note) {
            fields("kind", "note", "threadId", note.threadId(), "id", note.id(), "type", note.kind());
            fields("timestamp", note.timestamp(), "turnId", note.turnId(), "position", note.position());
        }
        fields("text", entry.text());
        variant.extend(entry, json);
        json.writeArrayFieldStart("parts");
        for (int i = 0; i < entry.parts().size(); i++) {
            part(entry, entry.parts().get(i), Integer.toString(i));
        }
        json.writeEndArray();
        json.writeEndObject();
    }

    private void part(HistoryEntry entry, MessagePart part, String address) throws IOException {
        json.writeStartObject();
        if (part instanceof MessagePart.TextPart text) {
            fields("type", "text", "text", text.text());
            variant.extend(entry, text.text(), json);
        } else if (part instanceof MessagePart.ReasoningPart reasoning) {
            fields("type", "reasoning", "text", reasoning.text());
            variant.extend(entry, reasoning.text(), json);
        } else if (part instanceof MessagePart.ImagePart image) {
            fields("type", "image", "mediaType", image.mediaType(), "sha256", image.sha256(), "path", image.path());
        } else if (part instanceof MessagePart.ToolPart tool) {
            fields("type", "tool", "callId", tool.callId(), "name", tool.name());
            CallRow row = calls == null ? null : calls.next(tool).orElse(null);
            outcome(row);
            variant.payload(entry, address, "input", tool.input(), json);
            variant.payload(entry, address, "output", tool.output(), json);
            variant.extend(entry, tool, row, json);
            nested(entry, "images", tool.images(), address);
            nested(entry, "children", tool.children(), address);
        }
        json.writeEndObject();
    }

    private void outcome(@Nullable CallRow call) throws IOException {
        if (call == null) {
            fields("namespace", null, "status", null, "exitCode", null, "durationMs", null, "files", null);
        } else {
            fields("namespace", call.namespace(), "status", call.status(), "exitCode", call.exitCode());
            fields("durationMs", call.durationMs(), "files", call.files());
        }
    }

    private void nested(HistoryEntry entry, String field, List<? extends MessagePart> parts, String address)
            throws IOException {
        if (!parts.isEmpty()) {
            json.writeArrayFieldStart(field);
            for (int i = 0; i < parts.size(); i++) {
                part(entry, parts.get(i), address + "." + i);
            }
            json.writeEndArray();
        }
    }

    /** Names and their values, in turn. */
    public void fields(@Nullable Object... pairs) throws IOException {
        for (int i = 0; i < pairs.length; i += 2) {
            json.writeFieldName(String.valueOf(pairs[i]));
            value(pairs[i + 1]);
        }
    }

    /** A record is written with its components in their order. An {@code ObjectMapper} would be slow to start. */
    private void value(@Nullable Object value) throws IOException {
        if (value instanceof JsonNode tree) {
            Json.write(tree, json);
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            IOStream.adapt(items.stream()).forEach(this::value);
            json.writeEndArray();
        } else if (value instanceof Record || value instanceof Map) {
            json.writeStartObject();
            Map<?, ?> named = value instanceof Record record ? Records.fieldsOf(record) : (Map<?, ?>) value;
            IOStream.adapt(named.entrySet().stream()).forEach(field -> fields(field.getKey(), field.getValue()));
            json.writeEndObject();
        } else {
            json.writeObject(value instanceof Enum<?> constant ? Json.word(constant) : value);
        }
    }

    /** JSON allows DEL and the C1 controls as they are, and a terminal obeys them. */
    private static final class ControlEscapes extends CharacterEscapes {
        private final int[] ascii = standardAsciiEscapesForJSON();

        ControlEscapes() {
            ascii[0x7F] = ESCAPE_STANDARD;
        }

        @Override
        public int[] getEscapeCodesForAscii() {
            return ascii;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int c) {
            return c <= 0x9F ? new SerializedString(String.format("\\u%04X", c)) : null;
        }
    }
}
