package dev.turnlog.gateway;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Failure;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Daemons;
import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads the receipts and the hosts topic, once for all senders. */
final class ReceiptFollower implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(10);
    private static final Duration STALE_AFTER = Duration.ofSeconds(30);
    private static final Duration SWEEP_INTERVAL = Duration.ofHours(1);

    final ReceiptIndex receipts = new ReceiptIndex();
    final HostShelf hosts = new HostShelf();
    final Cursor start;

    private final Cluster cluster;
    private final RecordSender sender;
    private final Queue<CompletableFuture<Boolean>> waiting = new ConcurrentLinkedQueue<>();
    private final Thread thread = Daemons.create("receipts", this::follow);
    private volatile boolean isLoaded;
    private volatile Deadline currentUntil = Deadline.PASSED;
    private volatile @Nullable RuntimeException failure;
    private Deadline nextProbe = Deadline.PASSED;
    private Deadline nextSweep = Deadline.PASSED;

    ReceiptFollower(Cluster cluster, RecordSender sender) {
        this.cluster = cluster;
        this.sender = sender;
        TopicDescription topic = cluster.describe(Topic.RECEIPTS).orElseThrow();
        this.start =
                Cursor.atStart(topic.topicId().toString(), topic.partitions().size());
        thread.start();
    }

    private void follow() {
        KafkaConsumer<String, byte[]> consumer = cluster.consumer(Map.of(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000));
        try {
            consumer.assign(Stream.of(Topic.RECEIPTS, Topic.HOSTS)
                    .flatMap(topic -> cluster.partitions(topic).stream())
                    .toList());
            while (true) {
                if (!waiting.isEmpty() || nextProbe.hasPassed()) {
                    catchUp(consumer);
                }
                consumer.poll(POLL).forEach(this::take);
            }
        } catch (InterruptException closed) {
            // The gateway is ending.
        } catch (RuntimeException e) {
            failure = e;
        } finally {
            // An interrupted thread cannot close a consumer.
            Thread.interrupted();
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void catchUp(KafkaConsumer<String, byte[]> consumer) {
        List<CompletableFuture<Boolean>> askers =
                Stream.generate(waiting::poll).takeWhile(Objects::nonNull).toList();
        try {
            TopicScan.toEnd(consumer, this::take);
            isLoaded = true;
            currentUntil = Deadline.after(STALE_AFTER);
            nextProbe = Deadline.after(PROBE_INTERVAL);
            askers.forEach(asker -> asker.complete(true));
            if (nextSweep.hasPassed()) {
                nextSweep = Deadline.after(SWEEP_INTERVAL);
                RecordSender sweeper = sender.withOwnFailures();
                hosts.outlived(Instant.now()).forEach(key -> sweeper.post(Topic.HOSTS, key, null));
            }
        } catch (RetriableException | Failure outage) {
            askers.forEach(asker -> asker.complete(false));
        }
    }

    private void take(ConsumerRecord<String, byte[]> record) {
        try {
            if (record.topic().equals(cluster.name(Topic.HOSTS))) {
                hosts.take(record.key(), HostRecords.hostRecord(record));
            } else if (!Keys.isTally(record.key())) {
                takeReceipt(record);
            }
        } catch (Failure foreign) {
            LoggerFactory.getLogger(ReceiptFollower.class)
                    .warn("a record of {} is passed over: {}", record.topic(), foreign.getMessage());
        }
    }

    private void takeReceipt(ConsumerRecord<String, byte[]> record) {
        Receipt receipt = HostRecords.receipt(record);
        if (receipt != null || record.value() == null) {
            // Release 0.2.0 stored a notice in another form.
            receipts.take(
                    record.key(),
                    receipt,
                    receipt instanceof ErasureNotice ? Codec.encode(receipt) : record.value(),
                    record.partition(),
                    record.offset());
        }
    }

    /** Waits until it has all that the topics have now. Returns false if it could not in that time. */
    boolean awaitCurrent(Duration patience) {
        var asker = new CompletableFuture<Boolean>();
        waiting.add(asker);
        return asker.completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** While it has a problem, it cannot tell whose a thread is. */
    @Nullable
    String problem() {
        return !isLoaded
                ? "the receipts are still being loaded"
                : currentUntil.hasPassed() ? "the broker does not answer" : null;
    }

    void check() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw new Failure("the gateway cannot read the receipts: " + cause.getMessage(), cause);
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
