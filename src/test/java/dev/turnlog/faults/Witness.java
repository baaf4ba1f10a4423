package dev.turnlog.faults;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Message;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A plain {@code read_committed} consumer of the history that runs throughout, and checks what it holds at each head. */
final class Witness implements AutoCloseable {
    final List<String> doubles = new CopyOnWriteArrayList<>();
    final AtomicLong records = new AtomicLong();
    final ConcurrentSkipListMap<String, byte[]> held = new ConcurrentSkipListMap<>();
    private final Map<String, Map<String, String>> standsFor = new HashMap<>();
    private final AtomicBoolean stop = new AtomicBoolean();
    private final CompletableFuture<Void> running;

    Witness(Cluster cluster) {
        List<TopicPartition> partitions = cluster.partitions(Topic.HISTORY);
        running = CompletableFuture.runAsync(
                () -> {
                    try (KafkaConsumer<String, byte[]> consumer = cluster.consumer(Map.of())) {
                        consumer.assign(partitions);
                        while (!stop.get()) {
                            consumer.poll(Duration.ofMillis(200)).forEach(this::read);
                        }
                    }
                },
                work -> new Thread(work).start());
    }

    private void read(ConsumerRecord<String, byte[]> record) {
        records.incrementAndGet();
        Map<String, String> thread = standsFor.computeIfAbsent(Keys.threadOf(record.key()), id -> new HashMap<>());
        if (record.key().contains("/")) {
            Message message = record.value() == null ? null : Codec.decode(record.value(), Message.class);
            thread.compute(
                    record.key(),
                    (key, old) -> message == null ? null : requireNonNullElse(message.nativeId(), message.id()));
        } else if (new HashSet<>(thread.values()).size() < thread.size()) {
            doubles.add(record.key() + " at offset " + record.offset());
        }
        held.compute(record.key(), (key, old) -> record.value());
    }

    @Override
    public void close() {
        stop.set(true);
        running.join();
    }
}
