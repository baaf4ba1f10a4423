package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.search.Snippet;
import java.io.IOException;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** The API's messages: those of {@code export}, with each long input or output of a tool cut and pointed to. */
record CutPayloads(View view) implements JsonFormat.Variant {
    private static final int PAYLOAD_CHARS = 4096;

    @Override
    public void payload(HistoryEntry entry, String address, String field, @Nullable String text, JsonGenerator json)
            throws IOException {
        json.writeStringField(field, cut(text));
        if (text != null && text.length() > PAYLOAD_CHARS) {
            json.writeNumberField(field + "Length", text.length());
            json.writeStringField(
                    field + "Url",
                    "/api/threads/" + entry.threadId() + "/payload?view=" + JsonFormat.name(view) + "&message="
                            + URLEncoder.encode(entry.id(), UTF_8) + "&part=" + address + "&field=" + field);
        }
    }

    static @Nullable String cut(@Nullable String text) {
        return text == null ? null : text.substring(0, Snippet.boundary(text, PAYLOAD_CHARS));
    }
}
