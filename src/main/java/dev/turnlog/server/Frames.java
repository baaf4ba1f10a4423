package dev.turnlog.server;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePage;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The frames of one subscription. Each is a slice of the same resolved history that the HTTP routes serve. */
final class Frames {
    /** How many messages cc-web expects in the first frame of a session, and in each later one. */
    static final int FIRST_PAGE = 12;

    static final int CHUNK = 24;

    final String sessionId;
    final String threadId;
    final View view;
    final boolean notes;
    private final boolean html;

    /** A frame, the cursor of the next page, and how many chunks are to follow unasked. */
    static final class Slice {
        final byte[] frame;
        final @Nullable String older;
        final int remaining;

        Slice(byte[] frame, @Nullable String older, int remaining) {
            this.frame = frame;
            this.older = older;
            this.remaining = remaining;
        }
    }

    Frames(String sessionId, String threadId, View view, boolean notes, boolean html) {

        this.sessionId = sessionId;
        this.threadId = threadId;
        this.view = view;
        this.notes = notes;
        this.html = html;
    }

    Frames movedTo(String thread) {
        return new Frames(sessionId, thread, view, notes, html);
    }

    /** A {@code session_info} or {@code resume_session_result}. At most {@code chunks} chunks follow it. */
    Slice first(String type, Conversation conversation, int chunks, JsonNode requestId) {
        MessagePage page = conversation.page(view, null, FIRST_PAGE, notes);
        HistoryThread thread = conversation.thread();
        int total = conversation.count(view);
        int before = Math.max(0, total - FIRST_PAGE);
        int remaining = Math.min(chunks, chunksFor(before));
        return new Slice(
                object((format, json) -> {
                    start(format, json, type, page, before, total, remaining, requestId);
                    format.fields(
                            "title",
                            thread.title(),
                            "mode",
                            "plan".equals(thread.config().collaborationMode()) ? "plan" : "default");
                    format.fields(
                            "model",
                            thread.config().model(),
                            "agent",
                            "codex",
                            "cwd",
                            thread.config().cwd(),
                            "updated",
                            thread.updatedAt());
                    json.writeBooleanField("hasUnread", false);
                    json.writeBooleanField("isRunning", thread.status() == ThreadStatus.RUNNING);
                    json.writeNumberField("totalCost", 0);
                    format.usage("totalUsage", thread.usage());
                    head(format, json, conversation);
                }),
                page.older(),
                remaining);
    }

    /** The chunk before a cursor. At most {@code chunks} more follow it. */
    Slice chunk(Conversation conversation, @Nullable String cursor, int size, int chunks, JsonNode requestId) {
        MessagePage page = conversation.page(view, cursor, size, notes);
        List<String> ids = conversation.ids(view);
        int before = page.older() == null
                ? 0
                : page.entries().stream()
                        .filter(HistoryMessage.class::isInstance)
                        .findFirst()
                        .map(m -> ids.indexOf(m.id()))
                        .orElse(0);
        int remaining = Math.min(chunks, chunksFor(before));
        return new Slice(
                object((format, json) ->
                        start(format, json, "session_history_chunk", page, before, ids.size(), remaining, requestId)),
                page.older(),
                remaining);
    }

    private void start(
            JsonFormat format,
            JsonGenerator json,
            String type,
            MessagePage page,
            int before,
            int total,
            int remaining,
            JsonNode requestId)
            throws IOException {
        format.fields("type", type, "sessionId", sessionId, "older", page.older());
        if (requestId.isValueNode()) {
            json.writeFieldName("requestId");
            Json.write(requestId, json);
        }
        format.entries("messages", page.entries());
        json.writeNumberField("remaining", remaining);
        json.writeNumberField("historyTotal", total);
        json.writeNumberField("historyBuffered", total - before);
        json.writeBooleanField("historyPending", remaining > 0);
        json.writeNumberField("historyCursor", before);
        json.writeBooleanField("historyComplete", before == 0);
    }

    /** The messages and notes with these ids as they are now, and the ids of those that are gone. */
    byte[] update(Conversation conversation, Set<String> messageIds, Set<String> noteIds) {
        var changed = new ArrayList<HistoryEntry>();
        var removed = new ArrayList<String>();
        var removedNotes = new ArrayList<String>();
        messageIds.forEach(id -> conversation.message(view, id).ifPresentOrElse(changed::add, () -> removed.add(id)));
        changed.sort(Comparator.comparing(
                HistoryMessage.class::cast,
                Comparator.comparing(HistoryMessage::source).thenComparingLong(HistoryMessage::position)));
        noteIds.forEach(id -> conversation.note(id).ifPresentOrElse(changed::add, () -> removedNotes.add(id)));
        return object((format, json) -> {
            format.fields("type", "history_update", "sessionId", sessionId);
            format.entries("messages", changed);
            json.writeFieldName("removed");
            json.writeArray(removed.toArray(String[]::new), 0, removed.size());
            json.writeFieldName("removedNotes");
            json.writeArray(removedNotes.toArray(String[]::new), 0, removedNotes.size());
            head(format, json, conversation);
        });
    }

    private void head(JsonFormat format, JsonGenerator json, Conversation conversation) throws IOException {
        json.writeFieldName("thread");
        format.thread(conversation.thread(), conversation.count(view), true);
    }

    private byte[] object(JsonObjects.Fields fields) {
        return JsonObjects.of(new SocketMessages(new CutPayloads(view), html), fields);
    }

    static int chunksFor(int messages) {
        return (int) (((long) messages + CHUNK - 1) / CHUNK);
    }
}
