package dev.turnlog.client;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.View;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** One whole change to the history. After a resume, a change may be delivered again. */
public sealed interface Change {
    /** Ids of what is new or different, and of what has gone. */
    record Delta(List<String> changed, List<String> removed) {}

    /** A thread's new version, which is valid during the call that delivers it, and how it differs from the last. */
    record Updated(Conversation conversation, Delta canonical, Delta nativeView, Delta notes) implements Change {
        public Delta delta(View view) {
            return view == View.CANONICAL ? canonical : nativeView;
        }

        /** The new and changed messages. */
        public Stream<HistoryMessage> messages(View view) {
            Comparator<HistoryMessage> order =
                    Comparator.comparing(HistoryMessage::source).thenComparingLong(HistoryMessage::position);
            List<String> changed = delta(view).changed();
            // A few are sorted here; many are picked from the thread's own order, one at a time.
            Stream<String> ids = changed.size() <= 16
                    ? changed.stream()
                    : conversation.ids(view).stream().filter(new HashSet<>(changed)::contains);
            Stream<HistoryMessage> messages =
                    ids.map(id -> conversation.message(view, id).orElseThrow());
            return changed.size() <= 16 ? messages.sorted(order) : messages;
        }
    }

    record Removed(String threadId) implements Change {}

    /** Removals may have been missed. Forget each thread that {@link Follower#covers}: they are delivered again, whole. */
    record Reset(String reason) implements Change {}
}
