package dev.turnlog.server;

import dev.turnlog.client.Change;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.TableRow;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.query.ThreadScope;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Hands each change to the sockets that may know of it. The others are not even woken. */
final class ChangeFeeds {
    private final Map<ThreadScope, Feed> feeds = new HashMap<>();

    /** The sockets that have one scope. */
    private static final class Feed {
        final Set<Mailbox> mailboxes = new HashSet<>();
        final ScopedHistory history;

        /** The threads in the scope, since a change does not say where its thread was before. Null for all threads. */
        final @Nullable Set<String> inside;

        Feed(ScopedHistory history) throws IOException {
            this.history = history;
            this.inside = history.scope().equals(ThreadScope.ALL) ? null : new HashSet<>(history.threadIds());
        }

        void take(Change change) {
            if (inside == null) {
                tell(change, false);
            } else if (change instanceof Change.Updated updated) {
                String threadId = updated.conversation().thread().threadId();
                if (history.includes((StoredConversation) updated.conversation())) {
                    tell(change, inside.add(threadId));
                } else {
                    take(new Change.Removed(threadId));
                }
            } else if (change instanceof Change.Removed removed) {
                if (inside.remove(removed.threadId())) {
                    tell(change, false);
                }
            } else {
                inside.clear();
                tell(change, false);
            }
        }

        void take(TableRow row) {
            if (row instanceof OriginRow) {
                relabel(row.threadId());
                return;
            }
            if (inside == null || inside.contains(row.threadId())) {
                mailboxes.forEach(mailbox -> mailbox.changed(row));
            }
        }

        /** Labels come in a row, and can move a thread into a scope or out of it with no change to its history. */
        private void relabel(String threadId) {
            if (history.hasThread(threadId)) {
                boolean entered = inside != null && inside.add(threadId);
                mailboxes.forEach(mailbox -> mailbox.relabelled(threadId, entered));
            } else if (inside != null) {
                take(new Change.Removed(threadId));
            }
        }

        private void tell(Change change, boolean entered) {
            mailboxes.forEach(mailbox -> mailbox.changed(change, entered));
        }
    }

    /** Moves a socket to the feed of a scope. Changes wait while the first socket of a scope lists its threads. */
    synchronized void join(Mailbox mailbox, ScopedHistory history) throws IOException {
        leave(mailbox);
        Feed feed = feeds.get(history.scope());
        if (feed == null) {
            feed = new Feed(history);
            feeds.put(history.scope(), feed);
        }
        feed.mailboxes.add(mailbox);
    }

    /** Its feed stays, so a client that keeps reconnecting does not hold the changes up each time. */
    synchronized void leave(Mailbox mailbox) {
        feeds.values().forEach(feed -> feed.mailboxes.remove(mailbox));
    }

    synchronized void dropUnused() {
        feeds.values().removeIf(feed -> feed.mailboxes.isEmpty());
    }

    synchronized void changed(Change change) {
        feeds.values().forEach(feed -> feed.take(change));
    }

    synchronized void rowChanged(TableRow row) {
        feeds.values().forEach(feed -> feed.take(row));
    }
}
