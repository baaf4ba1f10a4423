package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.search.Snippet;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Block;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The API's messages: those of {@code export}, with each long input or output of a tool cut and pointed to. */
record CutPayloads(View view) implements JsonFormat.Variant {
    private static final int PAYLOAD_CHARS = 4096;
    private static final int CUT_BLOCKS = 16;

    @Override
    public void payload(HistoryEntry entry, String address, String field, @Nullable String text, JsonGenerator json)
            throws IOException {
        json.writeStringField(field, cut(text));
        if (text != null && text.length() > PAYLOAD_CHARS) {
            json.writeNumberField(field + "Length", text.length());
            json.writeStringField(field + "Url", url(entry.threadId(), entry.id(), address, field));
        }
    }

    String url(String threadId, String messageId, String address, String field) {
        return "/api/threads/" + threadId + "/payload?view=" + Json.word(view) + "&message="
                + URLEncoder.encode(messageId, UTF_8) + "&part=" + address + "&field=" + field;
    }

    static @Nullable String cut(@Nullable String text) {
        return text == null ? null : text.substring(0, Snippet.boundary(text, PAYLOAD_CHARS));
    }

    /** The blocks of a text that is cut are cut as well. */
    static List<Block> cut(List<Block> blocks, String stored) {
        return stored.length() <= PAYLOAD_CHARS
                ? blocks
                : blocks.stream()
                        .limit(CUT_BLOCKS)
                        .map(block -> new Block(block.kind(), requireNonNull(cut(block.text())), block.steps()))
                        .toList();
    }

    static void writeBlocks(String field, List<Block> blocks, JsonGenerator json) throws IOException {
        json.writeArrayFieldStart(field);
        for (Block block : blocks) {
            ObjectNode shown =
                    Json.object().put("kind", Json.word(block.kind())).put("text", block.text());
            ArrayNode steps = shown.putArray("steps");
            block.steps()
                    .forEach(step -> steps.addObject().put("step", step.step()).put("status", step.status()));
            Json.write(shown, json);
        }
        json.writeEndArray();
    }
}
