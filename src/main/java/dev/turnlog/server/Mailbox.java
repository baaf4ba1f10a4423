package dev.turnlog.server;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.client.Change;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.TurnRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests and changes that one socket has not been answered or told yet. It holds ids and not messages, so a slow
 * client costs little, and gets each message in its newest form.
 */
final class Mailbox {
    private static final int REQUESTS = 64;

    /** Past this many changes it is cheaper to send the newest page again. */
    private static final int IDS = 500;

    private Mail mail = new Mail();
    private @Nullable Frames subscription;
    private boolean watchesThreads;
    private boolean closed;

    static final class Mail {
        final List<JsonNode> requests = new ArrayList<>();
        final Set<String> messages = new LinkedHashSet<>();
        final Set<String> notes = new LinkedHashSet<>();
        final Set<String> threads = new LinkedHashSet<>();

        /** The turns whose rows have changed, and the native ids of the messages whose calls' rows have. */
        final Set<String> turns = new LinkedHashSet<>();

        final Set<String> callers = new LinkedHashSet<>();
        boolean updated;
        boolean reload;
        boolean reloadThreads;

        /** Another thread has the session's id. */
        boolean claimed;

        /** Only wakes the socket, which looks its token up each time. */
        boolean tokensChanged;

        boolean isEmpty() {
            return requests.isEmpty()
                    && threads.isEmpty()
                    && !updated
                    && !reload
                    && !reloadThreads
                    && !claimed
                    && !tokensChanged;
        }
    }

    /** Returns false if the client asks faster than it reads. */
    synchronized boolean request(JsonNode frame) {
        notifyAll();
        return mail.requests.size() < REQUESTS && mail.requests.add(frame);
    }

    /** Call before reading the history, so that no change falls between the load and the first push. */
    synchronized void subscribe(@Nullable Frames frames) {
        subscription = frames;
        mail.messages.clear();
        mail.notes.clear();
        mail.turns.clear();
        mail.callers.clear();
        mail.updated = false;
        mail.reload = false;
    }

    synchronized void watchThreads() {
        watchesThreads = true;
    }

    synchronized void tokensChanged() {
        mail.tokensChanged = true;
        notifyAll();
    }

    /** The client's scope is another now, so all that it holds is to be sent afresh. */
    synchronized void startOver() {
        mail.reloadThreads = watchesThreads;
        mail.reload = subscription != null;
        mail.claimed = subscription != null;
    }

    /** {@code entered} says that the thread has just come into the scope, so the client lacks more than what changed. */
    synchronized void changed(Change change, boolean entered) {
        String threadId = change instanceof Change.Updated updated
                ? updated.conversation().thread().threadId()
                : change instanceof Change.Removed removed ? removed.threadId() : null;
        if (watchesThreads) {
            noteThread(threadId);
        }
        Frames frames = subscription;
        if (frames != null && (threadId == null || threadId.equals(frames.threadId))) {
            if (change instanceof Change.Updated updated && !entered && !mail.reload) {
                mail.updated = true;
                add(updated.delta(frames.view), mail.messages);
                if (frames.notes) {
                    add(updated.notes(), mail.notes);
                }
            } else {
                mail.reload = true;
            }
        } else if (frames != null && change instanceof Change.Updated updated) {
            mail.claimed |=
                    frames.sessionId.equals(updated.conversation().thread().sessionId());
        }
        if (!mail.isEmpty()) {
            notifyAll();
        }
    }

    synchronized void relabelled(String threadId, boolean entered) {
        if (watchesThreads) {
            noteThread(threadId);
        }
        if (subscription != null && subscription.threadId.equals(threadId)) {
            mail.reload |= entered;
            mail.updated = true;
        }
        if (!mail.isEmpty()) {
            notifyAll();
        }
    }

    private void noteThread(@Nullable String threadId) {
        mail.reloadThreads |= threadId == null || mail.threads.size() >= IDS;
        if (!mail.reloadThreads) {
            mail.threads.add(requireNonNull(threadId));
        }
    }

    /** A row may arrive after its message. The viewer shows what the rows say, so it is told of them too. */
    synchronized void changed(TableRow row) {
        Frames frames = subscription;
        if (frames == null
                || frames.form != SocketMessages.Form.HTML
                || !frames.threadId.equals(row.threadId())
                || mail.reload) {
            return;
        }
        if (row instanceof CallRow call) {
            mail.turns.add(call.turnId());
            mail.callers.add(call.messageId());
        } else if (row instanceof TurnRow turn) {
            mail.turns.add(turn.turnId());
        }
        mail.updated = true;
        mail.reload = mail.turns.size() + mail.callers.size() > IDS;
        notifyAll();
    }

    private void add(Change.Delta delta, Set<String> ids) {
        mail.reload |= ids.size() + delta.changed().size() + delta.removed().size() > IDS;
        if (!mail.reload) {
            ids.addAll(delta.changed());
            ids.addAll(delta.removed());
        }
    }

    /** Takes all that is waiting, which is nothing if the wait ran out. Returns null once the client has gone. */
    @SuppressWarnings("WaitNotInLoop") // The caller comes again.
    synchronized @Nullable Mail take(Duration patience) throws InterruptedException {
        if (mail.isEmpty() && !closed) {
            wait(patience.toMillis());
        }
        Mail owed = mail;
        mail = new Mail();
        return closed ? null : owed;
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }
}
