package dev.turnlog.cli;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.embedded.DataFolder;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.erasure.ClusterDisks;
import dev.turnlog.ops.erasure.Disks;
import dev.turnlog.ops.erasure.EmbeddedDisk;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.streams.topology.Processing;
import dev.turnlog.streams.topology.StreamsRunner;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;

/** What a command has open: its connection to the topics, and the data folder if the broker is embedded. */
final class Session implements Closeable {
    final Path root;
    final Cluster cluster;
    private final @Nullable DataFolder folder;
    private Closeable output = () -> {};
    private Instant nextSpaceCheck = Instant.MIN;

    private Session(Path root, Cluster cluster, @Nullable DataFolder folder) {
        this.root = root;
        this.cluster = cluster;
        this.folder = folder;
    }

    /** A patient session waits for a cluster that is down. */
    static Session remote(Path root, Connection connection, boolean patient) throws InterruptedException {
        for (boolean told = false; ; told = true) {
            try {
                return new Session(root, Cluster.connect(connection), null);
            } catch (Cluster.Unreachable down) {
                if (patient && !told) {
                    Screen.say("turnlog: " + down.getMessage() + "; waiting for it");
                }
                if (!patient || StopSignal.requestedWithin(Duration.ofSeconds(1))) {
                    throw down;
                }
            }
        }
    }

    static Session embedded(Path root, DataFolder.Use use, @Nullable Integer port, Connection connection)
            throws IOException {
        Exit.Procedure stop = (status, message) -> {
            boolean full = root.toFile().getUsableSpace() < 1 << 20;
            Screen.say("turnlog: "
                    + (full
                            ? "the disk that holds " + root + " is full"
                            : "the embedded broker failed" + Logs.pointer()));
            Runtime.getRuntime().halt(1);
        };
        Exit.setHaltProcedure(stop);
        Exit.setExitProcedure(stop);
        DataFolder folder = DataFolder.open(root, use, port);
        try {
            boolean damaged = folder.powerCut().needsRepair(connection.topicPrefix());
            if (damaged && use != DataFolder.Use.WRITE) {
                throw new Failure(
                        "the machine went down uncleanly, and the history may lack records; `turnlog backfill` repairs it");
            }
            var session = new Session(
                    root,
                    Cluster.connect(
                            new Connection(folder.address(), connection.topicPrefix(), connection.kafkaSettings())),
                    folder);
            if (use == DataFolder.Use.WRITE) {
                DataFolder.upgrade(root);
            }
            if (damaged) {
                Screen.say("The machine went down uncleanly. Rebuilding the history from its input.");
                folder.powerCut().repair(session.cluster, root.resolve("state"));
            }
            if (use == DataFolder.Use.READ) {
                // The broker cannot pass to another command while this one holds it, so a pager must not hold up this
                // one.
                session.output = Screen.spool();
            }
            return session;
        } catch (IOException | RuntimeException e) {
            folder.close();
            throw e;
        }
    }

    /** Whether no other process can be writing to the embedded broker, now or while this session lasts. */
    boolean becomeOnlyWriter() throws IOException {
        return folder != null && folder.becomeWriter();
    }

    /** Processing for a set of this cluster, with its stores in this data folder. */
    Processing processing(Cluster set, StreamsRunner.Options options) {
        return new Processing(set, options, new Processing.Observer() {
            @Override
            public void notice(String line) {
                Screen.say("turnlog: " + line);
            }

            @Override
            public void starting() {
                try {
                    DataFolder.upgrade(root);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        });
    }

    /** Call it before a command that opened the embedded broker for reading changes its topics. */
    void upgradeEmbedded() throws IOException {
        if (folder != null) {
            DataFolder.upgrade(root);
        }
    }

    boolean runsBroker() {
        return folder != null && folder.runsBroker();
    }

    /** See {@link DataFolder#mustLeave}. */
    boolean mustLeave() throws IOException {
        return folder != null && folder.mustLeave();
    }

    boolean isEmbedded() {
        return folder != null;
    }

    /** Clears what a power cut may have damaged of another set, before that is written to. */
    void prepareSet(Cluster set) throws IOException {
        if (folder != null && folder.powerCut().needsRepair(set.connection().topicPrefix())) {
            folder.powerCut().repair(set, root.resolve("state"));
        }
    }

    /** The disks that hold this set. */
    Disks disks(Processing processing, BooleanSupplier stop) {
        return folder == null
                ? new ClusterDisks(cluster, cacheFolder())
                : new EmbeddedDisk(cluster, folder, root, processing, stop);
    }

    CacheFolder cacheFolder() {
        return CacheFolder.of(root, cluster.connection().topicPrefix());
    }

    HistoryCache cache() throws IOException {
        return HistoryCache.open(cluster.connection(), cacheFolder());
    }

    HistoryReader reader() {
        return HistoryReader.connect(cluster.connection());
    }

    /** Throws once the embedded broker's disk is nearly full. It is cheap to call often. */
    void checkSpace() {
        if (folder != null && Instant.now().isAfter(nextSpaceCheck)) {
            nextSpaceCheck = Instant.now().plusMillis(100);
            DataFolder.requireSpace(root);
        }
    }

    @Override
    public void close() throws IOException {
        // An interrupt would close the lock file's channel before the broker has stopped.
        Thread.interrupted();
        cluster.close();
        if (folder != null) {
            if (StopSignal.wasRequested()) {
                folder.hurry();
            }
            try (Closeable lastOfAll = StopSignal.wasRequested() ? () -> {} : output) {
                folder.close();
            }
        }
    }
}
