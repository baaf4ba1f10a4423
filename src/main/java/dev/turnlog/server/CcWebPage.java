package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.read.format.Markdown;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.records.Message;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What cc-web's own page needs beyond a session's frames: a list that stays current, and answers to its other requests. */
final class CcWebPage {
    /** The page draws all of its list at each change. */
    private static final int LISTED = 1000;

    private static final Duration LIST_PAUSE = Duration.ofSeconds(2);

    /** The page asks for settings and for things of its own machine. */
    private static final Pattern QUESTION = Pattern.compile("(get|read|list|fetch|check)_\\w+");

    private static final Pattern CHANGE =
            Pattern.compile("message|abort|(new|delete|rename|set|save|change|import|write|restore|test)_\\w+");

    /** Markdown without these has no HTML, no link or image with an address of its own, and nothing to end an attribute. */
    private static final Pattern MAY_BE_ACTIVE = Pattern.compile("[<\\]]|(```|~~~)[^\\n\"']{0,200}+[^\\n]");

    private final FrameSender sender;
    private final Mailbox mailbox;
    private boolean isThere;
    private boolean isListStale;
    private Deadline nextList = Deadline.PASSED;

    CcWebPage(FrameSender sender, Mailbox mailbox) {
        this.sender = sender;
        this.mailbox = mailbox;
    }

    /** Whether the client has shown itself to be that page. Others get no frame that they have not asked for. */
    boolean isThere() {
        return isThere;
    }

    /** Answers a request of the page's, and returns false for any other. */
    boolean answer(String type) throws IOException {
        if (CHANGE.matcher(type).matches()) {
            sender.send(Json.object()
                    .put("type", "error")
                    .put("code", "read_only")
                    .put("message", "This history is read-only."));
            // The page may have shown the change already.
            isListStale = isThere;
        } else if (type.equals("list_sessions") || type.equals("get_codex_config")) {
            if (type.equals("get_codex_config")) {
                sender.send(Json.object().put("type", "codex_config").set("config", Json.object()));
            }
            mailbox.watchThreads();
            isThere = true;
            isListStale = true;
            nextList = Deadline.PASSED;
        } else {
            return QUESTION.matcher(type).matches();
        }
        return true;
    }

    void threadsChanged() {
        isListStale = true;
    }

    /** How long the socket may wait for mail. */
    Duration patience(Duration usual) {
        return isListStale ? Duration.ofMillis(Math.max(1, nextList.left().toMillis())) : usual;
    }

    /** The page closes a session that is not in the list, so the open one is listed however old it is. */
    void listIfDue(@Nullable Frames open) throws IOException, InterruptedException {
        if (!isListStale || !nextList.hasPassed()) {
            return;
        }
        isListStale = false;
        var sessions = new LinkedHashMap<String, ObjectNode>();
        sender.withRoom((history, place) -> {
            history.page(history.indexes(), ThreadFilter.ALL, null, LISTED, (rows, older) -> {
                rows.forEach(row -> sessions.put(
                        row.threadId(),
                        session(row.threadId(), place.admit(row.listed()).load())));
                return true;
            });
            if (open != null && !sessions.containsKey(open.sessionId)) {
                history.glance(open.threadId, ListedThread::of)
                        .ifPresent(listed -> sessions.put(open.sessionId, session(open.sessionId, listed)));
            }
            return true;
        });
        ObjectNode frame = Json.object().put("type", "session_list");
        frame.putArray("sessions").addAll(sessions.values());
        sender.send(frame);
        nextList = Deadline.after(LIST_PAUSE);
    }

    private static ObjectNode session(String id, ListedThread listed) {
        HistoryThread thread = listed.thread();
        return Json.object()
                .put("id", id)
                .put("title", Terminal.line(requireNonNullElse(thread.title(), "Untitled"), 200))
                .put("updated", thread.updatedAt())
                .put("hasUnread", false)
                .put(
                        "agent",
                        requireNonNullElse(listed.agent(), Formats.ALL.get(0).agent()))
                .put("isRunning", thread.status() == ThreadStatus.RUNNING);
    }

    /** The page reads an answer as Markdown, which leaves one line of HTML as it is. Prompts it shows as text. */
    static String inert(HistoryEntry entry) {
        boolean isPrompt =
                entry instanceof HistoryMessage message && message.role().equals(Message.USER);
        return isPrompt || !MAY_BE_ACTIVE.matcher(entry.text()).find()
                ? entry.text()
                : "<div>" + Markdown.toHtml(entry.text()).replace("\r", "").replace("\n", "&#10;") + "</div>";
    }

    /** The page does not follow a session whose time in the list is, to the letter, the one that it has loaded. */
    static @Nullable String unlikeListed(@Nullable String time) {
        return time == null ? null : time.replace("Z", "+00:00");
    }
}
