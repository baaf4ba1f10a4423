package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The shapes of {@code export}, with long tool payloads cut and pointed to. */
class ApiJson extends JsonFormat {
    private static final int PAYLOAD_CHARS = 4096;

    private final View view;
    private final ByteArrayOutputStream out;

    ApiJson(View view) {
        this(view, new ByteArrayOutputStream());
    }

    private ApiJson(View view, ByteArrayOutputStream out) {
        super(out);
        this.view = view;
        this.out = out;
    }

    /** One JSON object, whose fields the caller writes. */
    final byte[] object(Writing fields) {
        out.reset();
        line(unused -> {
            json.writeStartObject();
            fields.to(json);
            json.writeEndObject();
        });
        return out.toByteArray();
    }

    final void entries(String field, List<? extends HistoryEntry> entries) throws IOException {
        json.writeArrayFieldStart(field);
        for (HistoryEntry entry : entries) {
            entry(entry);
        }
        json.writeEndArray();
    }

    @Override
    protected void payload(HistoryEntry entry, String address, String field, @Nullable String text) throws IOException {
        json.writeStringField(field, cut(text));
        if (text != null && text.length() > PAYLOAD_CHARS) {
            json.writeNumberField(field + "Length", text.length());
            json.writeStringField(
                    field + "Url",
                    "/api/threads/" + entry.threadId() + "/payload?view=" + name(view) + "&message="
                            + URLEncoder.encode(entry.id(), UTF_8) + "&part=" + address + "&field=" + field);
        }
    }

    static @Nullable String cut(@Nullable String text) {
        return text == null || text.length() <= PAYLOAD_CHARS
                ? text
                : text.substring(
                        0, Character.isLowSurrogate(text.charAt(PAYLOAD_CHARS)) ? PAYLOAD_CHARS - 1 : PAYLOAD_CHARS);
    }
}
