package dev.turnlog.runtime.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicLogs;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Connection;
import dev.turnlog.records.Topic;
import dev.turnlog.support.DataRoot;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files of a real broker give what a {@code read_committed} consumer gets from it. */
@Tag("broker")
class StoppedBrokerTest {
    private static final String PREFIX = Connection.DEFAULT_PREFIX;

    @TempDir
    Path root;

    private DataFolder start() throws IOException {
        DataRoot.prepare(root, true);
        return DataFolder.open(root, DataFolder.Use.WRITE, DataFolder.Listening.DEFAULT);
    }

    private static KafkaProducer<String, byte[]> transactional(Cluster cluster, String id) {
        KafkaProducer<String, byte[]> producer = cluster.producer(Map.of(ProducerConfig.TRANSACTIONAL_ID_CONFIG, id));
        producer.initTransactions();
        producer.beginTransaction();
        return producer;
    }

    private static void send(Cluster cluster, KafkaProducer<String, byte[]> producer, String key, String value) {
        producer.send(new ProducerRecord<>(
                cluster.name(Topic.HISTORY), 0, key, value == null ? null : value.getBytes(UTF_8)));
        producer.flush();
    }

    private static List<String> records(TopicLogs logs) {
        var found = new ArrayList<String>();
        TopicScan.toEnd(
                logs,
                logs.partitions(Topic.HISTORY),
                record -> found.add(record.offset() + " " + record.key() + "="
                        + (record.value() == null ? null : new String(record.value(), UTF_8))));
        return found;
    }

    /** Two producers whose transactions overlap, and of which every third is aborted. */
    private static void write(Cluster cluster, String round) {
        try (var one = transactional(cluster, "one");
                var other = transactional(cluster, "other")) {
            for (int i = 0; i < 9; i++) {
                send(cluster, one, "k" + i % 4, i % 3 == 0 ? "aborted" : round + i);
                send(cluster, other, "o" + i, i == 4 ? null : "other");
                if (i % 3 == 0) {
                    one.abortTransaction();
                } else {
                    one.commitTransaction();
                }
                one.beginTransaction();
            }
            one.abortTransaction();
            other.commitTransaction();
        }
        Wait.until(() -> records(cluster).stream().anyMatch(record -> record.endsWith(round + 8)));
    }

    @Test
    void itHasTheCommittedRecordsOrLeavesThemToABroker() throws Exception {
        assertThat(StoppedBroker.open(root, PREFIX)).as("an empty folder").isEmpty();
        List<String> consumed;
        try (DataFolder folder = start();
                Cluster cluster = Cluster.connect(folder.connection())) {
            new TopicSetup(cluster, new TopicSetup.Layout(2, null)).prepare(null);
            write(cluster, "compacted");
            folder.sweep(cluster.partitions(Topic.HISTORY), () -> false);
            write(cluster, "fresh");
            consumed = records(cluster);
            assertThat(StoppedBroker.open(root, PREFIX)).as("a running broker").isEmpty();
        }
        assertThat(consumed).hasSizeBetween(20, 29).noneMatch(record -> record.contains("aborted"));
        assertThat(StoppedBroker.open(root, "another")).isEmpty();
        Optional<String> version = StoppedBroker.versionOf(root, PREFIX);
        start().close();
        assertThat(StoppedBroker.versionOf(root, PREFIX)).isPresent().isEqualTo(version);

        KafkaProducer<String, byte[]> unfinished;
        try (StoppedBroker files = StoppedBroker.open(root, PREFIX).orElseThrow()) {
            try (DataFolder folder = start();
                    Cluster cluster = Cluster.connect(folder.connection())) {
                write(cluster, "later");
                folder.sweep(cluster.partitions(Topic.HISTORY), () -> false);
            }
            assertThat(records(files)).as("as it was when it was opened").isEqualTo(consumed);
        }
        assertThat(StoppedBroker.versionOf(root, PREFIX)).isPresent().isNotEqualTo(version);

        try (DataFolder folder = start();
                Cluster cluster = Cluster.connect(folder.connection())) {
            unfinished = transactional(cluster, "one");
            send(cluster, unfinished, "k", "undecided");
        }
        unfinished.close(Duration.ZERO);
        assertThat(StoppedBroker.open(root, PREFIX)).as("an open transaction").isEmpty();
    }
}
