package dev.turnlog.kafka;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads partitions with a consumer that belongs to no group. */
final class ConsumerReading implements TopicLogs.Reading {
    private final KafkaConsumer<String, byte[]> consumer;

    ConsumerReading(Cluster cluster) {
        consumer = cluster.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5));
    }

    @Override
    public void toEnd(List<TopicPartition> partitions, Consumer<ConsumerRecord<String, byte[]>> visitor) {
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        TopicScan.toEnd(consumer, visitor);
    }

    @Override
    public boolean more(Consumer<ConsumerRecord<String, byte[]>> visitor) {
        consumer.poll(TopicScan.POLL).forEach(visitor);
        return true;
    }

    @Override
    public void close() {
        consumer.close();
    }
}
