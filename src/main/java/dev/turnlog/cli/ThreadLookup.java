package dev.turnlog.cli;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.read.format.ListedThread;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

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

    /** Every thread, with its row if the reader may read those. It fails if it may not, and the filter needs them. */
    static List<ListedThread> listed(HistoryReader reader, ThreadFilter filter) {
        // A thread is read before its row, so a thread that has just begun does not lack it.
        List<HistoryThread> threads = reader.threads();
        var rows = new HashMap<String, ThreadRow>();
        if (filter.needsRows() || reader.canRead(Table.THREADS)) {
            reader.forEachRow(Table.THREADS, row -> rows.put(row.threadId(), row));
        }
        return threads.stream()
                .map(thread -> new ListedThread(thread, rows.get(thread.threadId())))
                .toList();
    }

    static Failure unknown(String idOrPrefix) {
        return new Failure("there is no thread " + idOrPrefix + "; `turnlog threads` lists them");
    }

    /** The whole id that a prefix stands for. A text that no id starts with is returned as it is. */
    static String resolve(HistoryReader reader, String idOrPrefix) {
        return among(reader.threads().stream().map(HistoryThread::threadId), idOrPrefix)
                .orElse(idOrPrefix);
    }

    /** The same among all threads that the processors have stored, also those that have no history. */
    static String resolveStored(Cluster cluster, String idOrPrefix) {
        Stream<String> ids = Stream.concat(
                TopicScan.table(cluster, Topic.RECEIPTS, (key, value) -> true).keySet().stream()
                        .map(Keys::threadOf),
                SetStatus.read(cluster).troubles().stream().map(StatusRecord.ThreadTrouble::threadId));
        return among(ids, idOrPrefix).orElseThrow(() -> unknown(idOrPrefix));
    }

    static Optional<String> among(Stream<String> known, String idOrPrefix) {
        List<String> ids = known.filter(id -> id.startsWith(idOrPrefix))
                .distinct()
                .sorted()
                .toList();
        if (ids.size() > 1 && !ids.contains(idOrPrefix)) {
            throw new Failure(ids.size() + " threads start with " + idOrPrefix + ", such as " + ids.get(0) + " and "
                    + ids.get(1));
        }
        return ids.stream().findFirst();
    }
}
