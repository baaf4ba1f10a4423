package dev.turnlog.read.search;

import dev.turnlog.client.Change;
import dev.turnlog.client.Follower;
import dev.turnlog.client.From;
import dev.turnlog.client.HistoryReader;
import dev.turnlog.client.RowChange;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.records.Keys;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.Limits;
import dev.turnlog.support.Loan;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.utils.Utils;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A local copy of the history with its indexes, kept current by following the topics. All of it is a cache. */
public final class HistoryCache implements AutoCloseable {
    private static final Duration SAVE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration STALE_AFTER = Duration.ofSeconds(30);

    /** While the indexer is busy, new text becomes searchable only this often, since each time makes a segment. */
    private static final Duration BUSY_STALENESS = Duration.ofSeconds(1);

    private static final Duration WAIT = Duration.ofMillis(300);

    /** How long the follower waits for records while another process waits for it. */
    private static final Duration HURRIED = Duration.ofMillis(5);

    public static final List<Table<?>> TABLES =
            List.of(Table.THREADS, Table.TURNS, Table.CALLS, Table.USAGE, Table.ORIGINS);

    private final FileChannel lock;
    private final CacheFolder folder;
    private final HistoryReader reader;
    private final Follower follower;
    private final List<LuceneIndex> stores;
    private final ThreadIndex threads;
    private final RowIndex rows;
    private final TextIndex text;
    private final Indexer indexer;
    private final List<Consumer<Change>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<TableRow>> rowListeners = new CopyOnWriteArrayList<>();
    private final UsedModels models = new UsedModels();
    private final Workers workers = new Workers();
    private volatile boolean ready;

    /** When the copy last held all that the broker had. */
    private Instant currentAt = Instant.EPOCH;

    private volatile Deadline currentUntil = Deadline.after(STALE_AFTER);

    private volatile Deadline behindAfter = Deadline.PASSED;

    /** The threads that were seen to be erased. The tombstones of their rows may come later than their own. */
    private final Set<String> erased = new HashSet<>();

    /**
     * A position that the indexer's thread saves once it has done all that came before, so that no live change waits for the disk.
     *
     * @param changes how many changes there had been, and {@code erasures} how many of them deleted erased text
     */
    private record Checkpoint(Runnable savePosition, long ticket, long changes, long erasures) {}

    private final AtomicReference<@Nullable Checkpoint> checkpoint = new AtomicReference<>();
    private Checkpoint saved = new Checkpoint(() -> {}, 0, 0, 0);
    private long changes;
    private long erasures;
    private boolean erasuresDue;

    /** Another process waits for a save with all that came before this time. */
    private @Nullable Instant wantedAt;

    private volatile Deadline nextSave = Deadline.PASSED;

    private HistoryCache(FileChannel lock, CacheFolder folder, HistoryReader reader) throws IOException {
        this.lock = lock;
        this.folder = folder;
        this.reader = reader;
        this.follower = reader.with(TABLES).follow(From.cache(folder.data()));
        this.stores = List.of(
                new LuceneIndex(folder.threadIndex(), 4),
                new LuceneIndex(folder.rowIndex(), 4),
                new LuceneIndex(folder.textIndex(), 8));
        this.threads = new ThreadIndex(stores.get(0));
        this.rows = new RowIndex(stores.get(1));
        this.text = new TextIndex(stores.get(2), PassageTexts.in(this::read));
        this.indexer = new Indexer(follower, text);
    }

    /** Takes the cache over from any process that has only borrowed it. */
    public static HistoryCache open(Connection connection, CacheFolder folder) throws IOException {
        try (Loan loan = folder.loan()) {
            loan.recall();
            return openBorrowed(connection, folder);
        }
    }

    /** For a caller that has the folder's {@link CacheFolder#loan}. */
    public static HistoryCache openBorrowed(Connection connection, CacheFolder folder) throws IOException {
        FileChannel lock = folder.lock();
        HistoryReader reader = null;
        try {
            folder.deleteUnusable();
            folder.noteBroker(connection.bootstrapServers());
            reader = HistoryReader.connect(connection);
            return new HistoryCache(lock, folder, reader);
        } catch (IOException | RuntimeException e) {
            Utils.closeQuietly(reader, "reader");
            lock.close();
            throw e;
        }
    }

    /** Follows and indexes in the background. */
    public HistoryCache start() {
        workers.start("follower", this::follow);
        workers.start("indexer", () -> {
            indexer.step(checkpoint.get() == null ? SAVE_INTERVAL : WAIT);
            saveIfIndexed();
        });
        return this;
    }

    private void follow() throws IOException {
        if (folder.takeRequest()) {
            // A saved time has whole milliseconds.
            wantedAt = Instant.now().plusMillis(1);
        }
        if (wantedAt != null && ready) {
            follower.catchUpWith(wantedAt);
        }
        follower.poll(wantedAt == null ? WAIT : HURRIED, this::apply, this::applyRow);
        if (!currentAt.equals(follower.position().time())) {
            currentAt = follower.position().time();
            currentUntil = Deadline.after(STALE_AFTER);
        }
        if (follower.lag() == 0) {
            behindAfter = Deadline.after(Duration.ofSeconds(1));
        }
        ready = follower.isCaughtUp() && (ready || !follower.hasBacklog());
        boolean answers = wantedAt != null && currentAt.isAfter(wantedAt);
        // The command that erases waits for the next save.
        boolean isDue = erasuresDue || (checkpoint.get() == null && nextSave.hasPassed());
        if (ready && (answers || isDue)) {
            checkpoint.set(newCheckpoint());
            indexer.wake();
            if (answers) {
                wantedAt = null;
                indexer.hurry();
            }
        }
    }

    private Checkpoint newCheckpoint() {
        erasuresDue = false;
        return new Checkpoint(follower.saving(follower.position()), indexer.ticket(), changes, erasures);
    }

    private void index(Change change) throws IOException {
        if (change instanceof Change.Updated updated) {
            HistoryThread thread = updated.conversation().thread();
            String threadId = thread.threadId();
            if (ready && thread.status() == ThreadStatus.RUNNING) {
                threads.putLater(threadId, () -> follower.read(threadId, this::entryOf));
            } else {
                threads.put(entryOf(updated.conversation()));
            }
        } else if (change instanceof Change.Removed removed) {
            threads.remove(removed.threadId());
        } else {
            ready = false;
            checkpoint.set(null);
            // The indexer clears the text, on its own thread.
            IOConsumer.forEach(stores.subList(0, 2), LuceneIndex::clear);
            models.clear();
        }
    }

    private void apply(Change change) {
        Uncheck.accept(this::index, change);
        changes++;
        indexer.accept(change, ready);
        if (change instanceof Change.Removed removed) {
            noteErasure(removed.threadId());
        } else if (change instanceof Change.Updated updated
                && updated.canonical().removed().contains(Keys.ERASED_ID)) {
            noteErasure(updated.conversation().thread().threadId());
        }
        listeners.forEach(listener -> listener.accept(change));
    }

    private ThreadIndex.Entry entryOf(Conversation conversation) {
        return new ThreadIndex.Entry(ListedThread.of(conversation), models.of(conversation));
    }

    private void noteErasure(String threadId) {
        erased.add(threadId);
        erasures++;
        erasuresDue = true;
        indexer.hurry();
    }

    private void applyRow(RowChange change) {
        erasures += change.row() == null && erased.contains(Keys.threadOf(change.key())) ? 1 : 0;
        models.apply(change);
        Uncheck.accept(rows::apply, change);
        changes++;
        TableRow row = change.row();
        if (row instanceof OriginRow && ready) {
            // A thread's labels can change while its history does not.
            follower.read(row.threadId(), this::entryOf).ifPresent(entry -> Uncheck.accept(threads::put, entry));
        }
        if (row != null) {
            rowListeners.forEach(listener -> listener.accept(row));
        }
    }

    /**
     * Saves the position only once the indexes hold all before it. A crash can then repeat work, but never lose any.
     */
    private void saveIfIndexed() throws IOException {
        Checkpoint due = checkpoint.get();
        if (due == null || !indexer.hasDone(due.ticket())) {
            return;
        }
        if (due.erasures() > saved.erasures()) {
            IOConsumer.forEach(stores, LuceneIndex::purge);
        }
        boolean changed = due.changes() > saved.changes();
        if (changed || folder.savedUpTo().isEmpty()) {
            saveTables();
            IOConsumer.forEach(stores, LuceneIndex::commit);
        }
        due.savePosition().run();
        saved = due;
        nextSave = Deadline.after(SAVE_INTERVAL.multipliedBy(changed ? 1 : 2));
        checkpoint.compareAndSet(due, null);
    }

    /** It is written only when it changes, since other processes read it at any time. */
    private void saveTables() throws IOException {
        List<String> names = TABLES.stream().filter(this::has).map(Table::name).toList();
        if (!Files.exists(folder.tables())
                || !Files.readAllLines(folder.tables()).equals(names)) {
            Files.write(folder.tables(), names);
        }
    }

    /** The listener runs on the follower's thread, and must not block. */
    public void listen(Consumer<Change> listener) {
        listeners.add(listener);
    }

    /** Likewise, for each row that is new or has changed. */
    public void listenToRows(Consumer<TableRow> listener) {
        rowListeners.add(listener);
    }

    /** Whether the copy has caught up since it was opened or made afresh. */
    public boolean isReady() {
        return ready;
    }

    /** How many records are still to be copied before it is ready. */
    public long recordsLeft() {
        return follower.lag();
    }

    /** The same once it is ready, if they have waited for longer than live records do. */
    public long recordsOverdue() {
        return behindAfter.hasPassed() ? follower.lag() : 0;
    }

    public int threadsToIndex() {
        return indexer.waiting();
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
        return currentUntil.hasPassed()
                ? Optional.of("the broker does not answer, or the server is far behind it")
                : Optional.empty();
    }

    public void check() {
        workers.death().ifPresent(death -> {
            throw new Failure("the server's cache in " + folder.root() + " failed: " + death.cause(), death.cause());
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

    public ThreadIndex threads() {
        return threads;
    }

    public Indexes indexes() {
        text.staleFor(indexer.isIdle() ? Duration.ZERO : BUSY_STALENESS);
        return new Indexes(threads, rows, text);
    }

    @Override
    public void close() throws IOException {
        try (lock;
                reader;
                follower;
                Closeable indexes = () -> IOUtils.close(stores)) {
            if (workers.stop(indexer::wake)) {
                checkpoint.set(ready ? newCheckpoint() : null);
                saveIfIndexed();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
