package dev.turnlog.kafka;

import dev.turnlog.records.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.LoggerFactory;

/**
 * Tells a running writer that its set has been retired. It has a thread of its own, since the writer's may be waiting for
 * a topic that is gone.
 */
final class RetirementWatch implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final Thread thread;

    /** The listener gets the line with which to refuse further writes. */
    RetirementWatch(Cluster cluster, Consumer<String> listener) {
        this.cluster = cluster;
        this.thread = new Thread(() -> watch(listener), "retirement-watch");
        thread.setDaemon(true);
        thread.start();
    }

    private void watch(Consumer<String> listener) {
        try {
            // A writer may start before the processor that makes the topic.
            while (!hasSettingsTopic()) {
                Thread.sleep(INTERVAL.toMillis());
            }
            listener.accept(StoredSettings.refusal(cluster, awaitSuccessor()));
        } catch (InterruptedException | InterruptException closed) {
            // The writer has finished.
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(RetirementWatch.class).warn("this writer will not notice if its set is retired", e);
        }
    }

    private boolean hasSettingsTopic() {
        try {
            return cluster.describe(Topic.SETTINGS).isPresent();
        } catch (RetriableException outage) {
            return false;
        }
    }

    private String awaitSuccessor() {
        KafkaConsumer<String, byte[]> consumer =
                cluster.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5_000));
        try {
            consumer.assign(List.of(new TopicPartition(cluster.name(Topic.SETTINGS), 0)));
            while (true) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(INTERVAL)) {
                    String successor = StoredSettings.successorIn(record);
                    if (successor != null) {
                        return successor;
                    }
                }
            }
        } finally {
            // An interrupted thread cannot close a consumer.
            Thread.interrupted();
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
