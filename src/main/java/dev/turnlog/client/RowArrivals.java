package dev.turnlog.client;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.records.json.RowCodec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * What a {@link Follower} still owes for the rows that it has read. A thread's and a call's rows add fields to the thread and
 * its messages, and no read spans topics atomically, so a row that comes on its own changes those again.
 */
final class RowArrivals {
    private final Deque<RowChange> undelivered = new ArrayDeque<>();
    private final Map<String, Owed> threads = new HashMap<>();

    /** The messages whose calls have changed, and where a follower must resume to hear of it again. */
    private record Owed(Set<String> messageIds, Map<TopicPartition, Long> firstOffsets) {}

    /**
     * Takes a table's record, and returns whether its thread is to be delivered for it.
     *
     * @param firstReading whether every message is about to be delivered anyway
     */
    boolean add(Table<?> table, ConsumerRecord<String, byte[]> record, boolean firstReading) {
        TableRow row = record.value() == null ? null : RowCodec.decode(record.value(), table);
        undelivered.add(new RowChange(table, record.key(), row));
        if (row == null || firstReading || !Table.IN_EXPORT.contains(table)) {
            return false;
        }
        Owed owed = threads.computeIfAbsent(row.threadId(), id -> new Owed(new LinkedHashSet<>(), new HashMap<>()));
        owed.firstOffsets().putIfAbsent(new TopicPartition(record.topic(), record.partition()), record.offset());
        if (row instanceof CallRow call) {
            owed.messageIds().add(call.messageId());
        }
        return true;
    }

    /** A row at which the sink throws is delivered again by the next call. */
    void deliver(Consumer<RowChange> sink) {
        while (!undelivered.isEmpty()) {
            sink.accept(undelivered.getFirst());
            undelivered.removeFirst();
        }
    }

    boolean changed(String threadId) {
        return threads.containsKey(threadId);
    }

    Set<String> messageIds(String threadId) {
        Owed owed = threads.get(threadId);
        return owed == null ? Set.of() : owed.messageIds();
    }

    void delivered(String threadId) {
        threads.remove(threadId);
    }

    /** Moves a position's offsets back to before all that is still owed. */
    void holdBack(Map<String, Long> offsets) {
        threads.values()
                .forEach(owed -> owed.firstOffsets()
                        .forEach((partition, first) -> offsets.merge(partition.toString(), first, Math::min)));
    }

    void clear() {
        undelivered.clear();
        threads.clear();
    }
}
