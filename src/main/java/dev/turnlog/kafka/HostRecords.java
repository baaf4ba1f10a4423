package dev.turnlog.kafka;

import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.HostRecord.Heartbeat;
import dev.turnlog.records.Keys;
import dev.turnlog.records.MaskCounts;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Records;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads the hosts topic and the receipts. Release 0.2.0 kept parts of their records in headers, which this makes fields again. */
public final class HostRecords {
    private HostRecords() {}

    /** It is null for a tombstone, and for a record that only a newer turnlog knows. */
    public static @Nullable HostRecord hostRecord(ConsumerRecord<String, byte[]> record) {
        HostRecord stored = record.value() == null ? null : Codec.decodeIfKnown(record.value(), HostRecord.class);
        if (!(stored instanceof Heartbeat beat) || beat.memory() != null) {
            return stored;
        }
        var memory = new ShipperMemory(
                TextHeaders.jsonIn(record.headers(), "masks", MaskCounts.class).orElse(MaskCounts.NONE),
                List.of(TextHeaders.in(record.headers(), "refused").orElse("").split(" ")),
                List.of(),
                null);
        return Records.with(beat, "memory", memory);
    }

    /** The same for the files topic. Without its receipt, input is only sent again. */
    public static @Nullable Receipt receipt(ConsumerRecord<String, byte[]> record) {
        Receipt stored = record.value() == null ? null : Codec.decodeIfKnown(record.value(), Receipt.class);
        String kind = TextHeaders.in(record.headers(), "erasure").orElse(null);
        return kind != null && stored instanceof Receipt.TitleReceipt carrier
                ? new ErasureNotice(ErasureNotice.Kind.valueOf(kind.toUpperCase(Locale.ROOT)), carrier.version(), null)
                : stored;
    }

    /** The newest heartbeat of each shipper, by its key. */
    public static SortedMap<String, Heartbeat> heartbeats(Cluster cluster) {
        return TopicScan.table(
                cluster, Topic.HOSTS, record -> hostRecord(record) instanceof Heartbeat beat ? beat : null);
    }

    /** All receipts, by their keys. */
    public static SortedMap<String, Receipt> receipts(Cluster cluster) {
        return TopicScan.table(cluster, Topic.RECEIPTS, HostRecords::receipt);
    }

    public static Map<String, List<Receipt>> receiptsByThread(Cluster cluster) {
        var byThread = new HashMap<String, List<Receipt>>();
        receipts(cluster)
                .forEach((key, receipt) -> byThread.computeIfAbsent(Keys.threadOf(key), id -> new ArrayList<>())
                        .add(receipt));
        return byThread;
    }
}
