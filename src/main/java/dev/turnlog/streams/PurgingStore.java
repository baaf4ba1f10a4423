package dev.turnlog.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.engine.store.ErasureProgress;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorFolder;
import dev.turnlog.support.Deadline;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.slf4j.LoggerFactory;

/**
 * Streams' RocksDB store, which also rewrites its files after each erasure, since RocksDB keeps deleted values until then. It
 * goes by a committed row and not by a call, so that standby copies and restored stores do the same.
 *
 * <p>Streams offers no way to compact a store, so this reaches into the release that turnlog ships with. {@code ErasureIT}
 * fails if another moves the field.
 */
public final class PurgingStore extends RocksDBStore {

    /** Beside the store's files, and so gone with them: the {@link ErasureProgress#wiped} that they were last rewritten for. */
    private static final String PURGED = "purged";

    private static final String SCOPE = "rocksdb";
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final Duration NOTE_INTERVAL = Duration.ofMinutes(1);

    private final StaleStores stale;
    private @Nullable Purger purger;

    private PurgingStore(String name, StaleStores stale) {
        super(name, SCOPE);
        this.stale = stale;
    }

    static KeyValueBytesStoreSupplier supplier(String name, StaleStores stale) {
        return new KeyValueBytesStoreSupplier() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                return new PurgingStore(name, stale);
            }

            @Override
            public String metricsScope() {
                return SCOPE;
            }
        };
    }

    /** The offset of the erasures topic before which no erasure has left anything in a partition's store on this machine. */
    public static long purgedUpTo(Path stateDir, Cluster cluster, int partition) throws IOException {
        return purgedUpTo(new ProcessorFolder(stateDir, cluster)
                .stores()
                .resolve(Path.of("0_" + partition, SCOPE, HistoryTopology.STORE)));
    }

    private static long purgedUpTo(Path folder) throws IOException {
        try {
            return Long.parseLong(Files.readString(folder.resolve(PURGED)));
        } catch (NoSuchFileException | NumberFormatException notYet) {
            return 0;
        }
    }

    @Override
    public void init(StateStoreContext context, StateStore root) {
        stale.deleteIfStale(
                context.stateDir().toPath().resolve(SCOPE).resolve(name()),
                context.taskId().partition());
        super.init(context, root);
        try {
            Field db = RocksDBStore.class.getDeclaredField("db");
            db.setAccessible(true);
            purger = new Purger((RocksDB) db.get(this), dbDir.toPath());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this release of Kafka Streams has another store", e);
        }
        purger.start();
    }

    /** Streams would copy the position for each write. Only its interactive queries use it, and turnlog makes none. */
    @Override
    public Position getPosition() {
        return Position.emptyPosition();
    }

    @Override
    public synchronized void close() {
        if (purger != null) {
            purger.finish();
            purger = null;
        }
        super.close();
    }

    /** It has its own thread, since rewriting a large store takes longer than a transaction may. */
    private static final class Purger extends Thread {
        private final RocksDB db;
        private final Path folder;
        private final CountDownLatch closing = new CountDownLatch(1);
        private final CompactRangeOptions options = new CompactRangeOptions();

        private long notedErasures = -1;
        private long notedWrites;
        private Deadline nextNote = Deadline.PASSED;

        Purger(RocksDB db, Path folder) {
            super("turnlog-store-purger");
            this.db = db;
            this.folder = folder;
            this.notedWrites = db.getLatestSequenceNumber();
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                // The time is from before the wait, which a pause of the process may have made long.
                for (Instant before = Instant.now();
                        !closing.await(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                        before = Instant.now()) {
                    purgeIfDue(before);
                }
            } catch (InterruptedException e) {
                interrupt();
            }
        }

        private void noteProgress(ErasureProgress progress, Instant time) throws IOException {
            long erasures = progress.finishedUpTo();
            long writes = db.getLatestSequenceNumber();
            if (writes != notedWrites && (erasures != notedErasures || nextNote.hasPassed())) {
                StaleStores.noteProgress(folder, erasures, time);
                notedErasures = erasures;
                notedWrites = writes;
                nextNote = Deadline.after(NOTE_INTERVAL);
            }
        }

        private void purgeIfDue(Instant time) {
            try {
                ErasureProgress progress = ErasureProgress.decode(db.get(ErasureProgress.KEY.getBytes(UTF_8)));
                noteProgress(progress, time);
                long wiped = progress.wiped();
                if (wiped > 0 && wiped != purgedUpTo(folder)) {
                    db.compactRange(db.getDefaultColumnFamily(), null, null, options);
                    if (closing.getCount() > 0) {
                        Files.writeString(folder.resolve(PURGED), Long.toString(wiped));
                    }
                }
            } catch (RocksDBException | IOException e) {
                if (closing.getCount() > 0) {
                    LoggerFactory.getLogger(PurgingStore.class)
                            .error("erased rows are still in the files of {}", folder, e);
                }
            }
        }

        /** Returns once this no longer uses the database, whose memory is about to be freed. */
        void finish() {
            closing.countDown();
            options.setCanceled(true);
            boolean interrupted = false;
            while (isAlive()) {
                try {
                    join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
            options.close();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
