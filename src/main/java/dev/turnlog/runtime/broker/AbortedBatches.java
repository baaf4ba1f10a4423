package dev.turnlog.runtime.broker;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.common.message.AbortedTxn;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Tells which batches of a log belong to aborted transactions, their markers included. */
final class AbortedBatches {
    /** For each producer, the last offset of each of its aborted transactions by the first. */
    private final Map<Long, NavigableMap<Long, Long>> aborted = new HashMap<>();

    void add(List<AbortedTxn> transactions) {
        transactions.forEach(transaction -> aborted.computeIfAbsent(transaction.producerId(), id -> new TreeMap<>())
                .put(transaction.firstOffset(), transaction.lastOffset()));
    }

    boolean has(RecordBatch batch) {
        Map.Entry<Long, Long> nearest = aborted.getOrDefault(batch.producerId(), Collections.emptyNavigableMap())
                .floorEntry(batch.lastOffset());
        return batch.isTransactional() && nearest != null && batch.baseOffset() <= nearest.getValue();
    }
}
