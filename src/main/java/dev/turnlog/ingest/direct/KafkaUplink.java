package dev.turnlog.ingest.direct;

import dev.turnlog.ingest.ship.Uplink;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/** Ships straight to the brokers. It reads the receipts of every host. */
public final class KafkaUplink implements Uplink {
    /** The topics that a shipper uses. It consumes only the last three, which hold no text of any conversation. */
    public static final Set<Topic> TOPICS = Collections.unmodifiableSet(EnumSet.of(
            Topic.ROLLOUT_EVENTS,
            Topic.SNAPSHOTS,
            Topic.PROMPTS,
            Topic.DEAD_LETTERS,
            Topic.RECEIPTS,
            Topic.HOSTS,
            Topic.SETTINGS));

    private final Cluster cluster;
    private final RecordSender sender;
    private final KafkaConsumer<String, byte[]> consumer;

    /** A patient one waits out a broker outage of any length. */
    public KafkaUplink(Cluster cluster, boolean patient) {
        this(cluster, new RecordSender(cluster, patient).followingSettings());
    }

    /** It closes the sender. */
    public KafkaUplink(Cluster cluster, RecordSender sender) {
        this.cluster = cluster;
        this.sender = sender;
        this.consumer = cluster.consumer(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 500, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000));
        consumer.assign(cluster.partitions(Topic.RECEIPTS));
    }

    @Override
    public void post(Topic topic, String key, @Nullable Object value) {
        sender.post(topic, key, value);
    }

    @Override
    public void flush() {
        sender.flush();
    }

    @Override
    public void flushWithin(Duration wait) {
        sender.flushWithin(wait);
    }

    @Override
    public void check() {
        sender.check();
    }

    @Override
    public Masker masker() {
        return cluster.masker();
    }

    @Override
    public Collection<String> leftOut() {
        return cluster.settings().without();
    }

    @Override
    public Attribution attributed(Map<String, String> labels, long version) {
        return new Attribution(labels, null, version);
    }

    /** Having read them all, it also deletes the heartbeats that have outlived their use. */
    @Override
    public Map<String, HostRecord> hostRecords() {
        Map<String, HostRecord> records = TopicScan.table(cluster, Topic.HOSTS, HostRecords::hostRecord);
        records.forEach((key, record) -> {
            if (record instanceof HostRecord.Heartbeat beat && beat.hasLeft(Instant.now())) {
                post(Topic.HOSTS, key, null);
            }
        });
        return records;
    }

    @Override
    public void catchUp(Listener listener) {
        TopicScan.toEnd(consumer, record -> read(record, listener));
    }

    @Override
    public void poll(Duration wait, boolean isAwaited, Listener listener) {
        consumer.poll(wait).forEach(record -> read(record, listener));
    }

    private static void read(ConsumerRecord<String, byte[]> record, Listener listener) {
        if (Keys.isTally(record.key())) {
            return;
        }
        Receipt receipt = HostRecords.receipt(record);
        if (receipt != null || record.value() == null) {
            listener.received(record.key(), receipt);
        }
    }

    @Override
    public void close() {
        try (sender) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
