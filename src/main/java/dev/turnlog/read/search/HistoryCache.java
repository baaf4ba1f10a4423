package dev.turnlog.read.search;

import dev.turnlog.client.Change;
import dev.turnlog.client.Follower;
import dev.turnlog.client.From;
import dev.turnlog.client.HistoryReader;
import dev.turnlog.client.Position;
import dev.turnlog.client.RowChange;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.read.format.ListedThread;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.records.Keys;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.jspecify.annotations.Nullable;

/** A local copy of the history with its indexes, kept current by following the topics. All of it is a cache. */
public final class HistoryCache implements AutoCloseable {
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(1);
    private static final Duration WAIT = Duration.ofMillis(200);

    /** A cache of another layout is made afresh. */
    private static final String LAYOUT = "v1";

    private static final List<Table<?>> TABLES = List.of(Table.THREADS, Table.TURNS, Table.CALLS, Table.USAGE);

    private final FileChannel lock;
    private final Path folder;
    private final HistoryReader reader;
    private final Follower follower;
    private final ThreadIndex threads;
    private final RowIndex rows;
    private final TextIndex text;
    private final Indexer indexer;
    private final List<Consumer<Change>> listeners = new CopyOnWriteArrayList<>();
    private final Workers workers = new Workers();
    private volatile boolean ready;

    /** When the copy last held all that the broker had. */
    private volatile Instant currentAt = Instant.now();

    /** The threads that were seen to be erased. The tombstones of their rows may come later than their own. */
    private final Set<String> erased = new HashSet<>();

    private boolean mustPurge;
    private boolean unsaved;
    private Instant nextSave = Instant.MIN;
    private Instant nextRefresh = Instant.MIN;

    /** Another process has this cache open. */
    public static final class InUse extends Failure {
        private static final long serialVersionUID = 1;

        InUse(Path cacheFolder) {
            super("another turnlog is serving from " + cacheFolder + "; give this one its own --data-dir");
        }
    }

    private HistoryCache(FileChannel lock, Path folder, HistoryReader reader) throws IOException {
        this.lock = lock;
        this.folder = folder;
        this.reader = reader;
        this.follower = reader.with(TABLES).follow(From.cache(folder));
        this.threads = new ThreadIndex(folder.resolve("thread-index"));
        this.rows = new RowIndex(folder.resolve("row-index"));
        this.text = new TextIndex(textFolder(folder));
        this.indexer = new Indexer(follower, text);
    }

    public static HistoryCache open(Connection connection, Path cacheFolder) throws IOException {
        FileChannel lock = FileChannel.open(
                Files.createDirectories(cacheFolder).resolve("lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        HistoryReader reader = null;
        try {
            if (lock.tryLock() == null) {
                throw new InUse(cacheFolder);
            }
            Path folder = cacheFolder.resolve(LAYOUT);
            if (!isWhole(folder)) {
                Utils.delete(folder.toFile());
            }
            reader = HistoryReader.connect(connection);
            return new HistoryCache(lock, folder, reader);
        } catch (IOException | RuntimeException e) {
            Utils.closeQuietly(reader, "reader");
            lock.close();
            throw e;
        }
    }

    private static boolean isWhole(Path folder) {
        try {
            Position.parse(Files.readString(folder.resolve("position.json")));
            for (Path index :
                    List.of(folder.resolve("thread-index"), folder.resolve("row-index"), textFolder(folder))) {
                try (Directory directory = FSDirectory.open(index);
                        DirectoryReader opened = DirectoryReader.open(directory)) {
                    opened.getVersion();
                }
            }
            return Files.isDirectory(folder.resolve("threads"));
        } catch (IOException | IllegalArgumentException damaged) {
            return false;
        }
    }

    private static Path textFolder(Path folder) {
        return folder.resolve("text-index");
    }

    /** Searches the cache of a server that is running, as it last saved it. */
    public static List<TextSearch.Hit> searchBeside(Path cacheFolder, String query, int limit) throws IOException {
        return TextIndex.searchCommitted(textFolder(cacheFolder.resolve(LAYOUT)), query, limit);
    }

    /** Deletes a cache, and returns false if it cannot since a process has it open. */
    public static boolean discard(Path cacheFolder) throws IOException {
        if (!Files.isDirectory(cacheFolder)) {
            return true;
        }
        try (FileChannel lock =
                FileChannel.open(cacheFolder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (lock.tryLock() == null) {
                return false;
            }
            try (Stream<Path> layouts = Files.list(cacheFolder)) {
                for (Path layout : layouts.filter(Files::isDirectory).toList()) {
                    Utils.delete(layout.toFile());
                }
            }
            return true;
        }
    }

    /** Whether a cache has saved all changes before a time. Its files then hold nothing that those have erased. */
    public static boolean hasSavedUpTo(Path cacheFolder, Instant time) throws IOException {
        try {
            return Position.parse(Files.readString(cacheFolder.resolve(LAYOUT).resolve("position.json")))
                    .time()
                    .isAfter(time);
        } catch (NoSuchFileException notYet) {
            return false;
        }
    }

    /** Follows and indexes in the background. */
    public HistoryCache start() {
        workers.start("follower", this::follow);
        workers.start("indexer", () -> {
            indexer.step(WAIT);
            if (Instant.now().isAfter(nextRefresh)) {
                text.refresh();
                nextRefresh = Instant.now().plus(REFRESH_INTERVAL);
            }
        });
        return this;
    }

    private void follow() throws IOException {
        follower.poll(WAIT, this::apply, this::applyRow);
        currentAt = follower.position().time();
        ready = follower.isCaughtUp() && (ready || !follower.hasBacklog());
        if (Instant.now().isAfter(nextSave)) {
            save();
        }
    }

    private void apply(Change change) {
        try {
            if (change instanceof Change.Updated updated) {
                Conversation conversation = updated.conversation();
                threads.put(new ListedThread(
                        conversation.thread(), conversation.row(Table.THREADS).orElse(null)));
            } else if (change instanceof Change.Removed removed) {
                threads.remove(removed.threadId());
            } else {
                ready = false;
                threads.clear();
                rows.clear();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        unsaved = true;
        indexer.accept(change);
        if (change instanceof Change.Removed removed) {
            noteErasure(removed.threadId());
        } else if (change instanceof Change.Updated updated
                && updated.canonical().removed().contains(Keys.ERASED_ID)) {
            noteErasure(updated.conversation().thread().threadId());
        }
        listeners.forEach(listener -> listener.accept(change));
    }

    private void noteErasure(String threadId) {
        erased.add(threadId);
        mustPurge = true;
        indexer.purge();
    }

    private void applyRow(RowChange change) {
        mustPurge |= change.row() == null && erased.contains(Keys.threadOf(change.key()));
        try {
            rows.apply(change);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        unsaved = true;
    }

    /**
     * Saves the position only once the indexes hold all before it. A crash can then repeat work, but never lose any.
     */
    private void save() throws IOException {
        if (indexer.isIdle() && ready) {
            if (mustPurge) {
                threads.purge();
                rows.purge();
                mustPurge = false;
            }
            if (unsaved || !Files.exists(folder.resolve("position.json"))) {
                threads.commit();
                rows.commit();
                text.commit();
            }
            follower.save();
            nextSave = Instant.now().plus(unsaved ? SAVE_INTERVAL : SAVE_INTERVAL.multipliedBy(2));
            unsaved = false;
        }
    }

    /** The listener runs on the follower's thread, and must not block. */
    public void listen(Consumer<Change> listener) {
        listeners.add(listener);
    }

    /** Whether the copy has caught up since it was opened or made afresh. */
    public boolean isReady() {
        return ready;
    }

    public boolean isIndexed() {
        return ready && indexer.isIdle() && workers.death().isEmpty();
    }

    public Optional<String> problem() {
        Optional<String> death =
                workers.death().map(dead -> "the cache's " + dead.worker() + " has died; the log has the cause");
        if (death.isPresent() || !ready) {
            return death.or(() -> Optional.of("the history is still being loaded"));
        }
        return currentAt.plusSeconds(30).isBefore(Instant.now())
                ? Optional.of("the broker does not answer, or the server is far behind it")
                : Optional.empty();
    }

    public void check() {
        workers.death().ifPresent(death -> {
            throw new Failure("the server's cache in " + folder + " failed: " + death.cause(), death.cause());
        });
    }

    public <T> Optional<T> read(String threadId, Function<StoredConversation, T> reading) {
        return Limits.isThreadId(threadId)
                ? follower.read(threadId, conversation -> reading.apply((StoredConversation) conversation))
                : Optional.empty();
    }

    /** Whether the conversations have a table's rows. They do not if the set lacks it, or if this server may not read it. */
    public boolean has(Table<?> table) {
        return follower.follows(table);
    }

    public RowIndex rows() {
        return rows;
    }

    public ThreadIndex threads() {
        return threads;
    }

    public List<TextSearch.Hit> search(String query, int limit) throws IOException {
        return search(query, null, limit);
    }

    /** Searches these threads, or all for null. Other threads have no part in the hits or in their order. */
    public List<TextSearch.Hit> search(String query, @Nullable List<String> threadIds, int limit) throws IOException {
        if (indexer.isIdle()) {
            text.refresh();
        }
        // The index has the title of the time when a message came, and may still have a thread that was just erased.
        return text.search(query, threadIds, limit).stream()
                .flatMap(hit ->
                        read(hit.threadId(), conversation -> hit.titled(TextSearch.title(conversation.title())))
                                .stream())
                .toList();
    }

    @Override
    public void close() throws IOException {
        try (lock;
                reader;
                follower;
                threads;
                rows;
                text) {
            if (workers.stop()) {
                save();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
