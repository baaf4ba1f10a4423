package dev.turnlog.read.search;

import dev.turnlog.client.Position;
import dev.turnlog.model.Failure;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.support.Loan;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** The files of a set's cache, and what any process can learn from them or do to them. */
public record CacheFolder(Path root) {
    /** A cache of another layout is deleted, and made afresh. */
    private static final String LAYOUT = "v4";

    private static final String ASKED = "asked";
    private static final String BROKER = "broker";
    private static final String COMPLETE = "complete";

    /** Another process has this cache open. */
    public static final class InUse extends Failure {
        InUse(Path cacheFolder) {
            super("another turnlog is serving from " + cacheFolder + "; give this one its own --data-dir");
        }
    }

    public static CacheFolder of(Path dataFolder, String topicPrefix) {
        return new CacheFolder(dataFolder.resolve("cache").resolve(topicPrefix));
    }

    Path data() {
        return root.resolve(LAYOUT);
    }

    Path threadIndex() {
        return data().resolve("thread-index");
    }

    Path rowIndex() {
        return data().resolve("row-index");
    }

    Path textIndex() {
        return data().resolve("text-index");
    }

    /** The follower's copy of the history. */
    Path threads() {
        return data().resolve(Mirror.THREADS);
    }

    /** The names of the tables that the copy has, one on each line. */
    Path tables() {
        return data().resolve("tables");
    }

    /** Whoever writes the cache only for as long as no other process needs to, takes this first. */
    public Loan loan() throws IOException {
        return new Loan(Files.createDirectories(root).resolve("loan"));
    }

    /** Takes the one place for a writer, until the channel is closed. */
    FileChannel lock() throws IOException {
        FileChannel lock = FileChannel.open(
                Files.createDirectories(root).resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new InUse(root);
        }
        return lock;
    }

    /** Whether a process writes the cache. Ask only with the {@link #loan}, or the question could make one fail to start. */
    public boolean isInUse() throws IOException {
        try {
            lock().close();
            return false;
        } catch (InUse held) {
            return true;
        }
    }

    /** The time before which it has saved all changes. Its files then hold nothing that those have erased. */
    public Optional<Instant> savedUpTo() throws IOException {
        return savedPosition().map(Position::time);
    }

    /** Whether it was saved from other topics than the one with this id. */
    public boolean isOfAnother(String historyTopicId) throws IOException {
        return savedPosition()
                .filter(saved -> !saved.topicId().startsWith(historyTopicId))
                .isPresent();
    }

    private Optional<Position> savedPosition() throws IOException {
        try {
            return Optional.of(Position.parse(Files.readString(data().resolve(Mirror.POSITION))));
        } catch (NoSuchFileException | IllegalArgumentException notYet) {
            return Optional.empty();
        }
    }

    public boolean hasSavedAfter(Instant time) throws IOException {
        return savedUpTo().filter(time::isBefore).isPresent();
    }

    /** Asks its writer to catch up and save at once. That is done when it {@link #hasSavedAfter} the time that is returned. */
    public Instant askToSave() throws IOException {
        Instant now = Instant.now();
        Files.write(root.resolve(ASKED), new byte[0]);
        return now;
    }

    /** Asks its writer to save, and waits for that. Returns false if it is told to give up first. */
    public boolean awaitSave(Impatience givesUp) throws IOException, InterruptedException {
        for (Instant asked = askToSave(); !hasSavedAfter(asked); Thread.sleep(10)) {
            if (givesUp.now()) {
                return false;
            }
        }
        return true;
    }

    public interface Impatience {
        boolean now() throws IOException, InterruptedException;
    }

    /** For the writer: whether it has been asked since the last call. */
    boolean takeRequest() throws IOException {
        return Files.deleteIfExists(root.resolve(ASKED));
    }

    void noteBroker(String address) throws IOException {
        Files.writeString(root.resolve(BROKER), address);
    }

    /** Whether a process keeps it current from this broker. One data folder may serve for several clusters in turn. */
    public boolean isServedFrom(String address) throws IOException {
        return holds(root.resolve(BROKER), address) && isServed();
    }

    public boolean isServed() throws IOException {
        try (Loan loan = loan()) {
            return !loan.borrow() || isInUse();
        }
    }

    /** Notes that it has all the output of a stopped broker, by the version that this had before it was started. */
    public void markComplete(String version) throws IOException {
        Files.writeString(data().resolve(COMPLETE), version);
    }

    public boolean isComplete(String version) throws IOException {
        return holds(data().resolve(COMPLETE), version);
    }

    private static boolean holds(Path file, String text) throws IOException {
        try {
            return Files.readString(file).equals(text);
        } catch (NoSuchFileException never) {
            return false;
        }
    }

    /** Keeps only a whole cache of this layout. The caller holds the lock. */
    void deleteUnusable() throws IOException {
        deleteAllBut(isWhole() ? data() : null);
    }

    private boolean isWhole() {
        try {
            for (Path index : List.of(threadIndex(), rowIndex(), textIndex())) {
                LuceneIndex.saved(index).close();
            }
            return savedUpTo().isPresent() && Files.isDirectory(threads());
        } catch (IOException | IllegalArgumentException damaged) {
            return false;
        }
    }

    /** Deletes the cache, and returns false if it cannot since a process has it open. */
    @SuppressWarnings("try") // The lock is only held.
    public boolean discard() throws IOException {
        if (!Files.isDirectory(root)) {
            return true;
        }
        try (FileChannel lock = lock()) {
            deleteAllBut(null);
            return true;
        } catch (InUse held) {
            return false;
        }
    }

    private void deleteAllBut(@Nullable Path kept) throws IOException {
        try (Stream<Path> layouts = Files.list(root)) {
            for (Path layout : layouts.filter(Files::isDirectory).toList()) {
                if (!layout.equals(kept)) {
                    Utils.delete(layout.toFile());
                }
            }
        }
    }
}
