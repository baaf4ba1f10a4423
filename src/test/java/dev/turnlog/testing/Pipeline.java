package dev.turnlog.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import dev.turnlog.runtime.broker.BrokerLogin;
import dev.turnlog.runtime.broker.EmbeddedBroker;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.runtime.processor.StreamsRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A set of topics of its own on a real broker that the tests of one JVM share, with a processor running. */
public final class Pipeline implements AutoCloseable {
    private static final AtomicInteger SETS = new AtomicInteger();
    private static String address;

    public final Path home;
    public final Path snapshots;
    public final Cluster cluster;
    public final HistoryReader reader;
    public final Processing processing;
    public final List<String> notices = new CopyOnWriteArrayList<>();
    private final AtomicBoolean stop = new AtomicBoolean();
    private CompletableFuture<Void> following = CompletableFuture.completedFuture(null);

    public Pipeline(Path folder) throws IOException {
        home = Files.createDirectories(folder.resolve("codex-home"));
        snapshots = Files.createDirectories(folder.resolve("snapshots"));
        cluster = Cluster.connect(newSet());
        new TopicSetup(cluster, new TopicSetup.Layout(2, null)).prepare(null);
        reader = HistoryReader.connect(cluster.connection());
        processing = new Processing(
                cluster, new StreamsRunner.Options(folder.resolve("state"), false, true, 0, null), notices::add);
        processing.start();
    }

    public static synchronized Connection newSet() throws IOException {
        if (address == null) {
            address = EmbeddedBroker.start(
                            Files.createTempDirectory(Path.of("target"), "broker")
                                    .toAbsolutePath(),
                            Ports.free(),
                            BrokerLogin.NONE)
                    .address();
        }
        return Connection.to(address).withTopicPrefix("set" + SETS.incrementAndGet());
    }

    public Folders folders() {
        return Rules.folders(List.of(home.toString()), List.of(snapshots.toString()));
    }

    public ShipReport backfill() {
        return backfill("host-a", folders());
    }

    public ShipReport backfill(String host, Folders folders) {
        try (var shipper = new Shipper(
                new KafkaUplink(cluster, false),
                new Shipper.Options(folders, host, false, Shipper.LIVE_WINDOW_BYTES),
                notices::add)) {
            do {
                shipper.run(() -> false);
                drain();
            } while (shipper.mustResend());
            return shipper.report();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public void drain() throws InterruptedException {
        processing.drain(() -> false, lag -> {});
        processing.awaitRebuilds(() -> false, status -> {});
    }

    public ShipReport follow(Folders folders) {
        var shipper = new Shipper(
                new KafkaUplink(cluster, true),
                new Shipper.Options(folders, "host-a", true, Shipper.LIVE_WINDOW_BYTES),
                notices::add);
        following = CompletableFuture.runAsync(
                () -> {
                    try (shipper) {
                        shipper.run(stop::get);
                    } catch (IOException | InterruptedException e) {
                        throw new AssertionError(e);
                    }
                },
                work -> new Thread(work).start());
        return shipper.report();
    }

    public Export export() {
        return export(reader);
    }

    public static Export export(HistoryReader reader) {
        var text = new StringBuilder();
        reader.with(Table.IN_EXPORT)
                .forEach(conversation ->
                        text.append(Export.of(conversation, View.CANONICAL).text()));
        return new Export(text.toString());
    }

    /** The rows that the promise covers, thread by thread. */
    public static List<TableRow> rows(HistoryReader reader) {
        var rows = new ArrayList<TableRow>();
        reader.with(Table.ALL).forEach(conversation -> rows.addAll(TableChecks.promisedRows(conversation)));
        return rows;
    }

    /** Waits until the topics hold what a fresh reading of the files gives. */
    public Export awaitFiles() {
        Export expected = Rules.ofHome(home);
        Wait.untilAsserted(() -> {
            following.getNow(null);
            processing.check();
            assertThat(export()).isEqualTo(expected);
        });
        return expected;
    }

    /** The flags that take a command to this set. */
    public Object[] with(Object... arguments) {
        return Stream.concat(
                        Arrays.stream(arguments),
                        Stream.of(
                                "--bootstrap-servers",
                                address,
                                "--topic-prefix",
                                cluster.connection().topicPrefix()))
                .toArray();
    }

    @Override
    public void close() {
        stop.set(true);
        try (cluster;
                reader;
                processing) {
            following.join();
        }
    }
}
