package dev.turnlog.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Connection;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class LoadTest {
    /** Loads a kept backup as a new process would, and stops after so many of its records. */
    private static boolean load(Connection connection, int records) throws IOException {
        try (Cluster set = Cluster.connect(connection);
                var backup = new BackupFile(Files.newByteChannel(Path.of("src/test/resources/backup-1")))) {
            var load = new Load(backup, set);
            load.prepare(new TopicSetup.Layout(2, null), notice -> {});
            var read = new AtomicInteger();
            return load.send(() -> read.incrementAndGet() >= records, () -> {});
        }
    }

    private static List<String> input(Connection connection) {
        var records = new ArrayList<String>();
        try (Cluster set = Cluster.connect(connection)) {
            for (Topic topic : List.of(Topic.ROLLOUT_EVENTS, Topic.SNAPSHOTS, Topic.PROMPTS)) {
                set.partitions(topic)
                        .forEach(partition -> TopicScan.toEnd(
                                set,
                                List.of(partition),
                                record -> records.add(record.key() + Hashes.sha256(record.value()))));
            }
        }
        return records;
    }

    @Test
    void aLoadThatIsStoppedAgainAndAgainSendsEachRecordOnce() throws IOException {
        Connection atOnce = Pipeline.newSet();
        Connection inPieces = Pipeline.newSet();
        assertThat(load(atOnce, Integer.MAX_VALUE)).isTrue();

        int stops = 0;
        while (!load(inPieces, 7 * (stops + 1))) {
            stops++;
        }

        assertThat(stops).isGreaterThan(2);
        assertThat(input(inPieces)).hasSizeGreaterThan(10).isEqualTo(input(atOnce));
    }
}
