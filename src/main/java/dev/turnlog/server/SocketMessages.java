package dev.turnlog.server;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.MessagePart;
import dev.turnlog.read.format.CodexMarkup;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Markdown;
import dev.turnlog.read.format.Opening;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The socket's messages: those of the API, with more fields.
 *
 * @param html whether the client wants rendered Markdown, as the viewer does, in place of cc-web's fields
 */
record SocketMessages(CutPayloads api, boolean html) implements JsonFormat.Variant {
    @Override
    public void extend(HistoryEntry entry, JsonGenerator json) throws IOException {
        if (entry instanceof HistoryMessage message && message.nativePosition() != null) {
            json.writeNumberField("nativePosition", message.nativePosition());
        }
        if (html) {
            Optional<Opening> opening = entry instanceof HistoryNote note ? Opening.in(note) : Optional.empty();
            if (opening.isPresent()) {
                json.writeStringField("opens", opening.get().kind());
                json.writeStringField("request", opening.get().request());
            }
            return;
        }
        json.writeStringField("content", entry.text());
        json.writeArrayFieldStart("toolCalls");
        for (MessagePart part : entry.parts()) {
            if (part instanceof MessagePart.ToolPart tool) {
                json.writeStartObject();
                json.writeStringField("name", tool.name());
                json.writeStringField("id", tool.callId());
                json.writeStringField("input", CutPayloads.cut(tool.input()));
                json.writeStringField("result", CutPayloads.cut(tool.output()));
                json.writeBooleanField("done", tool.output() != null);
                json.writeEndObject();
            }
        }
        json.writeEndArray();
    }

    @Override
    public void extend(HistoryEntry entry, String text, JsonGenerator json) throws IOException {
        if (!html) {
            return;
        }
        if (text.length() <= Markdown.RENDERED_CHARS) {
            json.writeStringField("html", Markdown.toHtml(CodexMarkup.asMarkdown(text)));
        }
        Optional<String> request = Opening.wrappedIn(entry, text);
        if (request.isPresent()) {
            json.writeStringField("request", request.get());
        }
    }

    @Override
    public void payload(HistoryEntry entry, String address, String field, @Nullable String text, JsonGenerator json)
            throws IOException {
        api.payload(entry, address, field, text, json);
    }
}
