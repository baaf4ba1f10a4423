package dev.turnlog.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.client.HistoryReader;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Table;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A user's {@code turnlog run}, with the default data folder, prefix and embedded broker. */
final class Following implements AutoCloseable {
    final Path home;
    final Path snapshots;

    /** The user's shell, with the folder of the client files in {@code CLIENT}. */
    final Launcher shell;

    private final Launcher.Running run;
    private final Connection connection;
    private final HistoryReader reader;

    Following(Path folder) throws IOException {
        home = Files.createDirectories(folder.resolve("codex-home"));
        snapshots = Files.createDirectories(folder.resolve("snapshots"));
        Path data = folder.resolve(".local/share/turnlog");
        shell = new Launcher(folder).with("CLIENT", data).with("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
        run = shell.start(
                        "run",
                        "--codex-home",
                        home,
                        "--snapshots",
                        snapshots,
                        "--label",
                        "owner=kim",
                        "--label",
                        "team=shop")
                .awaitErr("Following");
        connection = Connection.from(data.resolve("client.properties"));
        reader = HistoryReader.connect(connection);
    }

    /** Waits until the topics hold what a fresh reading of the files gives. */
    void awaitFiles() {
        Export expected = Rules.ofHome(home);
        Manual.await(run, () -> assertThat(Pipeline.export(reader)).isEqualTo(expected));
    }

    /** Leaves a row in each of a table's partitions that only a reader of uncommitted records sees. */
    void abort(Table<?> table, String key, String row) {
        var settings = new HashMap<String, Object>(connection.kafkaSettings());
        settings.putAll(Map.of("bootstrap.servers", connection.bootstrapServers(), "transactional.id", "aborted"));
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            String topic = "turnlog." + table;
            producer.partitionsFor(topic)
                    .forEach(each -> producer.send(new ProducerRecord<>(topic, each.partition(), key, row)));
            producer.flush();
            producer.abortTransaction();
        }
    }

    List<ObjectNode> export(Table<?> table) {
        return rows(shell.ok("export", "--table", table).out());
    }

    static List<ObjectNode> rows(String jsonLines) {
        return jsonLines.lines().map(Script::json).toList();
    }

    @Override
    public void close() {
        try (run) {
            reader.close();
        }
    }
}
