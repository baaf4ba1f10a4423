package dev.turnlog.runtime.processor;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.InputRecord;
import dev.turnlog.engine.jobs.InputLog;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Topic;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Reads a partition's input with a consumer of its own, which belongs to no group and commits nothing. */
final class KafkaInput implements InputLog {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration ANSWER = Duration.ofSeconds(2);

    private final Cluster cluster;
    private final int partition;
    private final Map<Topic, Reader> readers = new EnumMap<>(Topic.class);

    KafkaInput(Cluster cluster, int partition) {
        this.cluster = cluster;
        this.partition = partition;
    }

    private Reader reader(Topic topic) {
        return readers.computeIfAbsent(topic, Reader::new);
    }

    @Override
    public Read read(Topic topic, long from) {
        return reader(topic).read(from);
    }

    @Override
    public OptionalLong end(Topic topic) {
        Reader reader = reader(topic);
        try {
            return OptionalLong.of(requireNonNull(
                    reader.consumer.endOffsets(List.of(reader.source), ANSWER).get(reader.source)));
        } catch (RetriableException outage) {
            return OptionalLong.empty();
        }
    }

    @Override
    public void close() {
        readers.values()
                .forEach(reader ->
                        reader.consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO)));
    }

    private final class Reader {
        private final Topic topic;
        private final TopicPartition source;
        private final KafkaConsumer<String, byte[]> consumer;
        private final Deque<ConsumerRecord<String, byte[]>> fetched = new ArrayDeque<>();
        private long next = -1;

        Reader(Topic topic) {
            this.topic = topic;
            source = new TopicPartition(cluster.name(topic), partition);
            // A fetch that waits at the end of the log would hold up the same connection's question for the end.
            consumer = cluster.consumer(
                    Map.of(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 16, ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 0));
            consumer.assign(List.of(source));
        }

        /** One record at a time, so that a step can end soon after its time is up. */
        Read read(long from) {
            if (from != next) {
                fetched.clear();
                consumer.seek(source, from);
                next = from;
            }
            try {
                if (fetched.isEmpty()) {
                    consumer.poll(POLL).forEach(fetched::add);
                }
                ConsumerRecord<String, byte[]> record = fetched.poll();
                next = record == null ? consumer.position(source, ANSWER) : record.offset() + 1;
                return new Read(
                        record == null || record.value() == null
                                ? null
                                : new InputRecord(
                                        topic,
                                        partition,
                                        record.offset(),
                                        record.timestamp(),
                                        record.key(),
                                        ByteBuffer.wrap(record.value())),
                        next);
            } catch (RetriableException outage) {
                return new Read(null, next);
            }
        }
    }
}
