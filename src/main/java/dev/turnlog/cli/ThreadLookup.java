package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.read.open.HistorySource;
import dev.turnlog.records.Keys;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the thread that a user means. */
final class ThreadLookup {
    /** Visits the thread with this id, else the only one whose id starts with it. */
    static void visit(HistorySource source, String idOrPrefix, List<Table<?>> tables, Consumer<Conversation> visitor)
            throws IOException {
        if (!source.visit(idOrPrefix, tables, visitor) && !source.visit(resolve(source, idOrPrefix), tables, visitor)) {
            throw unknown(idOrPrefix);
        }
    }

    private static Failure unknown(String idOrPrefix) {
        return new Failure("there is no thread " + idOrPrefix + "; `turnlog threads` lists them");
    }

    /** The whole id that a prefix stands for. A text that no id starts with is returned as it is. */
    static String resolve(HistorySource source, String idOrPrefix) throws IOException {
        return among(source.threadIds().stream(), idOrPrefix).orElse(idOrPrefix);
    }

    /** The same among all threads that the processors have stored, also those that have no history. */
    static String resolveStored(Cluster cluster, String idOrPrefix) {
        Stream<String> ids = Stream.concat(
                TopicScan.table(cluster, Topic.RECEIPTS, (key, value) -> true).keySet().stream()
                        .map(Keys::threadOf),
                SetStatus.read(cluster).troubles().stream().map(StatusRecord.ThreadTrouble::threadId));
        return require(ids, idOrPrefix);
    }

    /** The one of these threads that is meant. It fails if there is none. */
    static String require(Stream<String> known, String idOrPrefix) {
        return among(known, idOrPrefix).orElseThrow(() -> unknown(idOrPrefix));
    }

    private static Optional<String> among(Stream<String> known, String idOrPrefix) {
        List<String> ids = known.filter(id -> id.startsWith(idOrPrefix))
                .distinct()
                .sorted()
                .toList();
        // A session's id is the start of its sub-agents', and means the session.
        if (!ids.contains(idOrPrefix) && !ids.stream().skip(1).allMatch(id -> id.startsWith(ids.get(0) + ":"))) {
            throw new Failure(ids.size() + " threads start with " + idOrPrefix + ", such as " + ids.get(0) + " and "
                    + ids.get(1));
        }
        return ids.stream().findFirst();
    }
}
