package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.model.Warning;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.support.Json;
import dev.turnlog.support.Records;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Takes out of a thread what points to threads outside a scope. A link to a thread that does not exist goes too, or it
 * would show which ones do.
 */
final class Links implements StoredConversation.Filter {
    /** A rollout goes by the id of its thread, and a fork's warnings may be about its parent's rollout. */
    private static final Pattern ROLLOUT_ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** cc-web may put anything into a reply's origin, so only the fields whose meaning is known are kept. */
    private static final Json.Shape ORIGIN =
            Json.Shape.of("threadId agentPath sourceSessionId sourceTitle replyRequestId");

    private final ScopedHistory history;

    Links(ScopedHistory history) {
        this.history = history;
    }

    private @Nullable String link(@Nullable String threadId) {
        return threadId != null && history.hasThread(threadId) ? threadId : null;
    }

    ListedThread shown(ListedThread listed) {
        return new ListedThread(
                shown(listed.thread()),
                listed.row() == null ? null : (ThreadRow) shown(listed.row()),
                listed.origin(),
                listed.rewrites());
    }

    @Override
    public HistoryThread shown(HistoryThread thread) {
        HistoryThread warned = Records.with(
                thread, "warnings", thread.warnings().stream().map(this::shown).toList());
        return withLinks(warned, thread.forkedFrom(), thread.parentThreadId());
    }

    private Warning shown(Warning warning) {
        return new Warning(
                warning.code(),
                ROLLOUT_ID
                        .matcher(warning.detail())
                        .replaceAll(id -> requireNonNullElse(link(id.group()), "(not shown)")));
    }

    @Override
    public TableRow shown(TableRow row) {
        return row instanceof ThreadRow thread ? withLinks(thread, thread.forkedFrom(), thread.parentThreadId()) : row;
    }

    @Override
    public HistoryEntry shown(HistoryEntry entry) {
        return entry instanceof HistoryMessage message && message.origin() != null
                ? Records.with(message, "origin", origin(message.origin()))
                : entry;
    }

    private <R extends Record> R withLinks(R thread, @Nullable String forkedFrom, @Nullable String parent) {
        return Records.with(Records.with(thread, "forkedFrom", link(forkedFrom)), "parentThreadId", link(parent));
    }

    private String origin(String stored) {
        ObjectNode origin = Json.objectIn(stored, ORIGIN) instanceof ObjectNode known ? known : Json.object();
        if (origin.hasNonNull("threadId")
                && !history.hasThread(origin.path("threadId").asText())) {
            // A sub-agent that is known by its id has that as its path.
            origin.putNull("threadId").putNull("agentPath");
        }
        if (!origin.hasNonNull("sourceSessionId")
                || !hasSession(origin.path("sourceSessionId").asText())) {
            origin.remove(List.of("sourceSessionId", "sourceTitle"));
        }
        return Json.text(origin);
    }

    private boolean hasSession(String sessionId) {
        return Uncheck.get(() -> history.threadOf(sessionId).isPresent());
    }
}
