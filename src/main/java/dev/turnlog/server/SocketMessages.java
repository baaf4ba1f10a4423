package dev.turnlog.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.MessagePart;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Markdown;
import dev.turnlog.records.Message;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Display;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The socket's messages: those of the API, with more fields. */
final class SocketMessages implements JsonFormat.Variant {
    private final CutPayloads api;
    private final Form form;
    private Display display = Formats.ALL.get(0).display();
    private @Nullable CallLinks links;

    enum Form {
        /** With cc-web's fields. */
        PLAIN,
        /** The same for cc-web's own page, which runs any HTML that an answer has. */
        FOR_CC_WEB,
        /** With rendered Markdown and each call's blocks in their place, as the viewer wants. */
        HTML
    }

    SocketMessages(CutPayloads api, Form form) {
        this.api = api;
        this.form = form;
    }

    @Override
    public void within(Conversation conversation) {
        display = Formats.of(conversation).display();
        links = new CallLinks(conversation);
    }

    @Override
    public void extend(HistoryEntry entry, JsonGenerator json) throws IOException {
        if (entry instanceof HistoryMessage message && message.nativePosition() != null) {
            json.writeNumberField("nativePosition", message.nativePosition());
        }
        if (form == Form.HTML) {
            Optional<Display.Opening> opening =
                    entry instanceof HistoryNote note ? display.openingIn(note) : Optional.empty();
            if (opening.isPresent()) {
                json.writeStringField("opens", opening.get().kind());
                json.writeStringField("request", opening.get().request());
            }
            return;
        }
        json.writeStringField("content", form == Form.FOR_CC_WEB ? CcWebPage.inert(entry) : entry.text());
        json.writeArrayFieldStart("toolCalls");
        for (MessagePart part : entry.parts()) {
            if (part instanceof MessagePart.ToolPart tool) {
                Json.write(
                        Json.object()
                                .put("name", tool.name())
                                .put("id", tool.callId())
                                .put("input", CutPayloads.cut(tool.input()))
                                .put("result", CutPayloads.cut(tool.output()))
                                .put("done", tool.output() != null),
                        json);
            }
        }
        json.writeEndArray();
    }

    @Override
    public void extend(HistoryEntry entry, String text, JsonGenerator json) throws IOException {
        if (form != Form.HTML) {
            return;
        }
        if (text.length() <= Markdown.RENDERED_CHARS) {
            json.writeStringField("html", Markdown.toHtml(display.asMarkdown(text)));
        }
        String request =
                entry instanceof HistoryMessage message && message.role().equals(Message.USER)
                        ? display.requestIn(text)
                        : null;
        if (request != null && !request.equals(text.strip())) {
            json.writeStringField("request", request);
        }
    }

    @Override
    public void extend(HistoryEntry entry, MessagePart.ToolPart call, @Nullable CallRow row, JsonGenerator json)
            throws IOException {
        if (form == Form.HTML) {
            requireNonNull(links).write(entry, call, row, json);
            Display ofTool = Formats.displayOf(call.name());
            json.writeBooleanField("concernsAgent", ofTool.concernsAgent(call.name()));
            CutPayloads.writeBlocks(
                    "inputBlocks", CutPayloads.cut(ofTool.input(call.name(), call.input()), call.input()), json);
            String output = requireNonNullElse(call.output(), "");
            CutPayloads.writeBlocks("outputBlocks", CutPayloads.cut(ofTool.output(call.name(), output), output), json);
        }
    }

    @Override
    public void payload(HistoryEntry entry, String address, String field, @Nullable String text, JsonGenerator json)
            throws IOException {
        api.payload(entry, address, field, text, json);
    }
}
