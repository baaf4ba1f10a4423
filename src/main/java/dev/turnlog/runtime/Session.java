package dev.turnlog.runtime;

import static java.util.Objects.requireNonNull;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Connection;
import dev.turnlog.ops.Metrics;
import dev.turnlog.ops.erasure.ClusterDisks;
import dev.turnlog.ops.erasure.Disks;
import dev.turnlog.ops.erasure.EmbeddedDisk;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.console.Logs;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.runtime.processor.StreamsRunner;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.DiskRoom;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.utils.internals.Exit;
import org.jspecify.annotations.Nullable;

/** What a command has open: its connection to the topics, and the data folder if the broker is embedded. */
public final class Session implements Closeable {
    public final Path root;
    public final Cluster cluster;
    private final @Nullable DataFolder folder;
    private final DiskRoom room;
    private Deadline nextRoomWarning = Deadline.PASSED;
    private Closeable output = () -> {};
    private Deadline nextSpaceCheck = Deadline.PASSED;

    private Session(Path root, Cluster cluster, @Nullable DataFolder folder) {
        this.root = root;
        this.cluster = cluster;
        this.folder = folder;
        this.room = new DiskRoom(root);
    }

    /** A patient session waits for a cluster that is down. */
    public static Session remote(Path root, Connection connection, boolean patient)
            throws IOException, InterruptedException {
        for (boolean told = false; ; told = true) {
            try {
                // The address may be that of the folder's own broker, which need not have started yet.
                Map<String, String> login = DataFolder.loginAt(root, connection.bootstrapServers());
                return new Session(root, Cluster.connect(withLogin(connection, login)), null);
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

    private static Connection withLogin(Connection connection, Map<String, String> login) {
        Logs.hide(login);
        var settings = new HashMap<>(connection.kafkaSettings());
        settings.putAll(login);
        return connection.withKafkaSettings(settings);
    }

    public static Session embedded(Path root, DataFolder.Use use, DataFolder.Listening listening, Connection connection)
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
        DataFolder folder = DataFolder.open(root, use, listening);
        try {
            Connection own = folder.connection();
            Connection set =
                    new Connection(own.bootstrapServers(), connection.topicPrefix(), connection.kafkaSettings());
            var session = new Session(root, Cluster.connect(withLogin(set, own.kafkaSettings())), folder);
            if (use == DataFolder.Use.WRITE || use == DataFolder.Use.REPAIR) {
                DataRoot.upgrade(root);
            }
            if (use == DataFolder.Use.READ) {
                // No other command gets the broker while this one holds it, so a pager must not hold this one up.
                session.output = Screen.spool();
            }
            return session;
        } catch (IOException | RuntimeException e) {
            folder.close();
            throw e;
        }
    }

    /** Whether no other process can be writing to the embedded broker, now or while this session lasts. */
    public boolean becomeOnlyWriter() throws IOException {
        return folder != null && folder.becomeWriter();
    }

    /** Processing for a set of this cluster, with its stores in this data folder. */
    public Processing processing(Cluster set, StreamsRunner.Options options) {
        return new Processing(set, options, new Processing.Observer() {
            @Override
            public void notice(String line) {
                Screen.say("turnlog: " + line);
            }

            @Override
            public void starting() {
                Uncheck.run(() -> DataRoot.upgrade(root));
            }
        });
    }

    /** Call it before a command that opened the embedded broker for reading changes its topics. */
    public void upgradeEmbedded() throws IOException {
        if (folder != null) {
            DataRoot.upgrade(root);
        }
    }

    public boolean runsBroker() {
        return folder != null && folder.runsBroker();
    }

    /** See {@link DataFolder#mustLeave}. */
    public boolean mustLeave() throws IOException {
        return folder != null && folder.mustLeave();
    }

    public boolean isEmbedded() {
        return folder != null;
    }

    /** The embedded broker's folder. */
    public DataFolder folder() {
        return requireNonNull(folder);
    }

    /** Metrics that cover the embedded broker's disk, if there is one. */
    public Metrics metrics() {
        return folder == null ? new Metrics() : new Metrics().disk(room::free, room::neededToErase);
    }

    /** The disks that hold this set. */
    public Disks disks(Processing processing, BooleanSupplier stop) {
        return folder == null
                ? new ClusterDisks(cluster, cacheFolder())
                : new EmbeddedDisk(cluster, folder, root, processing, stop);
    }

    public CacheFolder cacheFolder() {
        return CacheFolder.of(root, cluster.connection().topicPrefix());
    }

    public HistoryCache cache() throws IOException {
        return HistoryCache.open(cluster.connection(), cacheFolder());
    }

    public HistoryReader reader() {
        return HistoryReader.connect(cluster.connection());
    }

    /** Throws once the embedded broker's disk is nearly full. It is cheap to call often. */
    public void checkSpace() {
        if (folder != null && nextSpaceCheck.hasPassed()) {
            nextSpaceCheck = Deadline.after(Duration.ofMillis(100));
            room.requireReserve();
        }
        if (folder != null && nextRoomWarning.hasPassed()) {
            long needed = room.neededToErase();
            // Erasing is how one gets room back, so the warning must come while there is still enough for that.
            boolean filling = room.free() < 2 * needed;
            if (filling) {
                Screen.notice("the disk that holds " + root + " is filling up: " + Terminal.bytes(room.free())
                        + " is free, and `turnlog erase` needs " + Terminal.bytes(needed) + " to work");
            }
            nextRoomWarning = Deadline.after(filling ? Duration.ofHours(1) : Duration.ofSeconds(5));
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
