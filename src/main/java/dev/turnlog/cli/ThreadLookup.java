package dev.turnlog.cli;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryThread;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Finds the thread that a user means. */
final class ThreadLookup {
    private ThreadLookup() {}

    /** Visits the thread with this id, else the only one whose id starts with it. */
    static void visit(HistoryReader reader, String idOrPrefix, Consumer<Conversation> visitor) {
        Function<Conversation, Boolean> visit = conversation -> {
            visitor.accept(conversation);
            return true;
        };
        if (reader.read(idOrPrefix, visit).isEmpty()
                && reader.read(resolve(reader, idOrPrefix), visit).isEmpty()) {
            throw unknown(idOrPrefix);
        }
    }

    static Failure unknown(String idOrPrefix) {
        return new Failure("there is no thread " + idOrPrefix + "; `turnlog threads` lists them");
    }

    /** The whole id that a prefix stands for. A text that no id starts with is returned as it is. */
    static String resolve(HistoryReader reader, String idOrPrefix) {
        List<String> ids = reader.threads().stream()
                .map(HistoryThread::threadId)
                .filter(id -> id.startsWith(idOrPrefix))
                .toList();
        if (ids.size() > 1 && !ids.contains(idOrPrefix)) {
            throw new Failure(ids.size() + " threads start with " + idOrPrefix + ", such as " + ids.get(0) + " and "
                    + ids.get(1));
        }
        return ids.isEmpty() ? idOrPrefix : ids.get(0);
    }
}
