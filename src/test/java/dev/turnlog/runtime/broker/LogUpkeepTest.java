package dev.turnlog.runtime.broker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Connection;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class LogUpkeepTest {
    private static final TopicPartition PARTITION = new TopicPartition("lines", 0);

    @TempDir
    Path folder;

    private EmbeddedBroker start() throws IOException {
        return EmbeddedBroker.start(folder, Ports.free(), BrokerLogin.NONE);
    }

    private static List<String> committed(EmbeddedBroker broker) {
        var records = new ArrayList<String>();
        try (Cluster cluster = Cluster.connect(Connection.to(broker.address()))) {
            TopicScan.toEnd(
                    cluster,
                    List.of(PARTITION),
                    record -> records.add(record.offset() + " " + record.timestamp() + " " + record.key() + " "
                            + Arrays.toString(record.value()) + record.headers()));
        }
        return records;
    }

    /** Two producers' transactions overlap, span segments, and are now and then aborted. */
    private static void fill(UnifiedLog log, List<KafkaProducer<String, String>> producers) throws Exception {
        var random = new Random(1);
        for (int step = 0; step < 900; step++) {
            KafkaProducer<String, String> producer = producers.get(random.nextInt(2));
            var line = new ProducerRecord<>(
                    PARTITION.topic(),
                    "key" + step,
                    step % 50 == 0 ? null : "a line much like all the others ".repeat(5) + step);
            line.headers().add("step", new byte[] {(byte) step});
            producer.send(line).get();
            if (random.nextInt(3) > 0) {
                if (random.nextInt(12) == 0) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
                producer.beginTransaction();
            }
            if (step % 200 == 199) {
                log.roll();
            }
        }
    }

    @Test
    void packingHalvesALogOfLoneLinesAndChangesNothingThatAReaderGets() throws Exception {
        List<String> expected;
        try (EmbeddedBroker broker = start();
                Cluster cluster = Cluster.connect(Connection.to(broker.address()))) {
            cluster.admin()
                    .createTopics(List.of(new NewTopic(PARTITION.topic(), 1, (short) 1)
                            .configs(Map.of("message.timestamp.type", "LogAppendTime"))))
                    .all()
                    .get();
            Wait.until(() -> broker.logs().getLog(PARTITION).isPresent());
            UnifiedLog log = broker.logs().getLog(PARTITION).orElseThrow();
            List<KafkaProducer<String, String>> producers = Stream.of("a", "b")
                    .map(id -> new KafkaProducer<>(
                            Map.<String, Object>of(
                                    "bootstrap.servers",
                                    broker.address(),
                                    "transactional.id",
                                    id,
                                    "linger.ms",
                                    0,
                                    "retry.backoff.ms",
                                    1),
                            new StringSerializer(),
                            new StringSerializer()))
                    .toList();
            producers.forEach(producer -> {
                producer.initTransactions();
                producer.beginTransaction();
            });
            fill(log, producers);
            producers.forEach(producer -> {
                producer.commitTransaction();
                producer.close();
            });
            Wait.until(() -> log.lastStableOffset() == log.logEndOffset());
            expected = committed(broker);
            long size = log.size();
            var upkeep = new LogUpkeep(broker.logs());

            upkeep.pass(() -> true);
            assertThat(log.size()).isEqualTo(size);
            upkeep.pass(() -> false);

            assertThat(log.size()).isLessThan(size / 2);
            assertThat(committed(broker)).hasSizeBetween(700, 880).isEqualTo(expected);
        }
        // Without these the broker works out again from the batches what is committed.
        try (Stream<Path> files = Files.list(folder.resolve(PARTITION.toString()))) {
            for (Path file : files.filter(each -> each.toString().matches(".*(index|snapshot)"))
                    .toList()) {
                Files.delete(file);
            }
        }
        try (EmbeddedBroker broker = start()) {
            assertThat(committed(broker)).isEqualTo(expected);
        }
    }
}
