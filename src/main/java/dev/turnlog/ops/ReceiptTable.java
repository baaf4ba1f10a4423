package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Label;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.Collection;
import java.util.HashMap;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;

/** Reads the files topic together with the thread status that each tally carries in a header. */
final class ReceiptTable {
    /** The first release sent no status. A rebuild adds it. */
    private static final String NO_STATUS = "unknown";

    record Row(Receipt receipt, String status) {}

    private ReceiptTable() {}

    /** The newest receipt of each key that is wanted. */
    static Collection<Row> read(Cluster cluster, Predicate<String> wanted) {
        var rows = new HashMap<String, Row>();
        TopicScan.toEnd(cluster, cluster.partitions(Topic.RECEIPTS), record -> {
            Receipt receipt = record.value() == null || !wanted.test(record.key())
                    ? null
                    : Codec.decodeIfKnown(record.value(), Receipt.class);
            if (receipt == null) {
                rows.remove(record.key());
            } else {
                Header status = record.headers().lastHeader(Label.STATUS);
                rows.put(
                        record.key(), new Row(receipt, status == null ? NO_STATUS : new String(status.value(), UTF_8)));
            }
        });
        return rows.values();
    }
}
