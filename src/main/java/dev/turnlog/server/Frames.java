package dev.turnlog.server;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Config;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.StoredConversation.Item;
import dev.turnlog.read.mirror.StoredConversation.ItemPage;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The frames of one subscription. Each is a slice of the same resolved history that the HTTP routes serve. */
final class Frames {
    /** How many messages cc-web expects in the first frame of a session, and in each later one. */
    static final int FIRST_PAGE = 12;

    static final int CHUNK = 24;

    /** cc-web's page draws more in two steps when it has not asked for them, and a chunk would come between those. */
    static final int FIRST_PAGE_UNASKED = 10;

    final String sessionId;
    final String threadId;
    final View view;
    final boolean notes;
    final SocketMessages.Form form;

    /** A frame that has room and is yet to be written, the cursor of the next page, and how many chunks are to follow unasked. */
    record Slice(JsonObjects.Fields frame, @Nullable String older, int remaining) {
        static Slice alone(JsonObjects.Fields frame) {
            return new Slice(frame, null, 0);
        }
    }

    Frames(String sessionId, String threadId, View view, boolean notes, SocketMessages.Form form) {
        this.sessionId = sessionId;
        this.threadId = threadId;
        this.view = view;
        this.notes = notes;
        this.form = form;
    }

    Frames movedTo(String thread) {
        return new Frames(sessionId, thread, view, notes, form);
    }

    /** A {@code session_info} or {@code resume_session_result}. At most {@code chunks} chunks follow it. */
    Slice first(
            String type,
            StoredConversation conversation,
            Capacity.Place place,
            int size,
            int chunks,
            JsonNode requestId) {
        ItemPage page = conversation.items(view, null, size, notes);
        JsonObjects.Fields messages = JsonObjects.messages(page.items(), place);
        Unread<HistoryThread> head = place.admit(conversation.head());
        String agent = Formats.of(conversation).agent();
        int total = conversation.count(view);
        int before = Math.max(0, total - size);
        int remaining = Math.min(chunks, chunksFor(before));
        return new Slice(
                (format, json) -> {
                    start(format, type, page, before, total, remaining, requestId);
                    messages.write(format, json);
                    HistoryThread thread = head.load();
                    Config config = thread.config();
                    format.fields("title", thread.title(), "model", config.model(), "cwd", config.cwd());
                    format.fields("mode", "plan".equals(config.collaborationMode()) ? "plan" : "default");
                    format.fields(
                            "agent",
                            agent,
                            "updated",
                            form == SocketMessages.Form.FOR_CC_WEB
                                    ? CcWebPage.unlikeListed(thread.updatedAt())
                                    : thread.updatedAt(),
                            "hasUnread",
                            false);
                    format.fields("isRunning", thread.status() == ThreadStatus.RUNNING);
                    format.fields("totalCost", 0, "totalUsage", thread.usage());
                    head(format, json, thread, total);
                },
                page.older(),
                remaining);
    }

    /** The chunk before a cursor. At most {@code chunks} more follow it. */
    Slice chunk(
            StoredConversation conversation,
            Capacity.Place place,
            @Nullable String cursor,
            int size,
            int chunks,
            JsonNode requestId) {
        ItemPage page = conversation.items(view, cursor, size, notes);
        JsonObjects.Fields messages = JsonObjects.messages(page.items(), place);
        List<String> ids = conversation.ids(view);
        int before = page.older() == null
                ? 0
                : page.items().stream()
                        .filter(Item::isMessage)
                        .findFirst()
                        .map(item -> ids.indexOf(item.id()))
                        .orElse(0);
        int total = ids.size();
        int remaining = Math.min(chunks, chunksFor(before));
        return new Slice(
                (format, json) -> {
                    start(format, "session_history_chunk", page, before, total, remaining, requestId);
                    messages.write(format, json);
                },
                page.older(),
                remaining);
    }

    private void start(
            JsonFormat format, String type, ItemPage page, int before, int total, int remaining, JsonNode requestId)
            throws IOException {
        format.fields("type", type, "sessionId", sessionId, "older", page.older());
        requestId(format, requestId);
        format.fields("remaining", remaining, "historyTotal", total, "historyBuffered", total - before);
        format.fields("historyPending", remaining > 0, "historyCursor", before, "historyComplete", before == 0);
    }

    /** The messages around one message or turn, or else the newest. If the thread has no such thing, there are none. */
    Slice window(StoredConversation conversation, Capacity.Place place, JsonNode request) {
        int total = conversation.count(view);
        Optional<StoredConversation.Place> middle = request.hasNonNull("message")
                ? conversation.placeOfMessage(view, request.path("message").asText())
                : request.hasNonNull("turn")
                        ? conversation.placeOfTurn(view, request.path("turn").asText())
                        : Optional.of(new StoredConversation.Place(total, true));
        int index =
                Math.min(total - 1, middle.map(StoredConversation.Place::index).orElse(0));
        int start = Math.max(0, index - side(request, "before"));
        int end = Math.min(total, index + 1 + side(request, "after"));
        List<Item> items = middle.isEmpty()
                ? List.of()
                : conversation
                        .items(
                                view,
                                end == total ? null : conversation.cursorAt(view, end),
                                Math.max(1, end - start),
                                notes)
                        .items();
        JsonObjects.Fields messages = JsonObjects.messages(items, place);
        return Slice.alone((format, json) -> {
            format.fields("type", "window", "sessionId", sessionId);
            requestId(format, request.path("requestId"));
            format.fields(
                    "found",
                    middle.map(found -> found.exact() ? "exact" : "near").orElse("none"));
            format.fields("middle", index - start, "atStart", start == 0, "atEnd", end == total);
            messages.write(format, json);
        });
    }

    private static int side(JsonNode request, String name) {
        return Math.max(0, Math.min(Parameters.MAX_PAGE / 2, request.path(name).asInt()));
    }

    private static void requestId(JsonFormat format, JsonNode requestId) throws IOException {
        if (requestId.isValueNode()) {
            format.fields("requestId", requestId);
        }
    }

    /** The messages and notes of this mail as they are now, and the ids of those that are gone. */
    Slice update(StoredConversation conversation, Capacity.Place place, Mailbox.Mail mail) {
        var changed = new ArrayList<Item>();
        var removed = new ArrayList<String>();
        var removedNotes = new ArrayList<String>();
        mail.messages.forEach(
                id -> conversation.messageItem(view, id).ifPresentOrElse(changed::add, () -> removed.add(id)));
        mail.callers.stream()
                .flatMap(id -> conversation.itemByKey(view, id).stream())
                .filter(item -> !mail.messages.contains(item.id()))
                .forEach(changed::add);
        changed.sort(Comparator.comparing(Item::source).thenComparingLong(Item::position));
        mail.notes.forEach(id -> conversation.noteItem(id).ifPresentOrElse(changed::add, () -> removedNotes.add(id)));
        JsonObjects.Fields messages = JsonObjects.messages(changed, place);
        Unread<HistoryThread> head = place.admit(conversation.head());
        return Slice.alone((format, json) -> {
            format.fields("type", "history_update", "sessionId", sessionId);
            messages.write(format, json);
            format.fields("removed", removed, "removedNotes", removedNotes);
            if (form == SocketMessages.Form.HTML) {
                format.fields("turns", mail.turns);
            }
            head(format, json, head.load(), conversation.count(view));
        });
    }

    /** A {@code thread_update}, for a client that watches the list of threads. */
    static Slice threadUpdate(StoredConversation conversation, Capacity.Place place) {
        HistoryThread thread = place.admit(conversation.head()).load();
        return Slice.alone((format, json) -> {
            format.fields("type", "thread_update", "threadId", thread.threadId());
            head(format, json, thread, thread.messageCount());
        });
    }

    private static void head(JsonFormat format, JsonGenerator json, HistoryThread thread, int messageCount)
            throws IOException {
        json.writeFieldName("thread");
        format.thread(thread, messageCount, true);
    }

    JsonFormat.Variant variant() {
        return new SocketMessages(new CutPayloads(view), form);
    }

    static int chunksFor(int messages) {
        return (int) (((long) messages + CHUNK - 1) / CHUNK);
    }
}
