package dev.turnlog.client;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.View;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** One complete change to the history, as a {@link Follower} delivers it. After a resume, it may be delivered again. */
public sealed interface Change {
    /** The ids of the messages or notes that are new or changed, and of those that were removed. */
    record Delta(List<String> changed, List<String> removed) {}

    /** A thread's new version, and how it differs from the last. The conversation is valid only during the callback. */
    record Updated(Conversation conversation, Delta canonical, Delta nativeView, Delta notes) implements Change {
        public Delta delta(View view) {
            return view == View.CANONICAL ? canonical : nativeView;
        }

        /** Returns the new and changed messages, in history order. */
        public Stream<HistoryMessage> messages(View view) {
            Comparator<HistoryMessage> order =
                    Comparator.comparing(HistoryMessage::source).thenComparingLong(HistoryMessage::position);
            List<String> changed = delta(view).changed();
            // Sort a few messages in memory. For many, filter the thread's ordered ids, and load one message at a time.
            Stream<String> ids = changed.size() <= 16
                    ? changed.stream()
                    : conversation.ids(view).stream().filter(new HashSet<>(changed)::contains);
            Stream<HistoryMessage> messages =
                    ids.map(id -> conversation.message(view, id).orElseThrow());
            return changed.size() <= 16 ? messages.sorted(order) : messages;
        }
    }

    record Removed(String threadId) implements Change {}

    /**
     * The follower may have missed removals, and starts over. Forget every thread that it {@link Follower#covers}:
     * those that still exist are delivered again in full.
     */
    record Reset(String reason) implements Change {}
}
