package dev.turnlog.read.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Conversation;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Scratch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.AbstractList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A local copy of the output topics, with one {@link ThreadLog} file for each conversation. One Java thread appends and
 * settles records, and any number may read.
 */
public final class Mirror implements Closeable {
    /** In a follower's cache, the mirror's folder and the file that says how far it has come. */
    public static final String THREADS = "threads";

    public static final String POSITION = "position.json";

    private final Room room;
    private final Path folder;
    private final boolean temporary;

    private final Map<String, ThreadLog> logs = new LinkedHashMap<>(16, 0.75f, true);

    /** For each thread with pending records, the offset of the first in each topic. */
    private final Map<String, Map<Topic, Long>> unsettled = new HashMap<>();

    /** Where those records begin in the files whose index is not in memory. */
    private final Map<String, Long> pendingFrom = new HashMap<>();

    /** The logs with records that are only in memory, the one that has waited longest first. */
    private final Set<ThreadLog> unflushed = new LinkedHashSet<>();

    private long unwrittenBytes;
    private long indexedRecords;
    private final Set<Path> unsynced = new HashSet<>();
    private final Set<String> erased = new HashSet<>();
    /** When each thread last got a tombstone of content that may belong to an erasure which has not come yet. */
    private final Map<String, Instant> earlyDeletions = new HashMap<>();

    private final LogWriter writer;

    /** A message, note or head that a settled change wrote or removed. */
    public record Touched(Topic topic, long offset, String id, boolean message, boolean note) {}

    /**
     * What is kept in memory: how many threads' indexes, about how many records in them besides the index that is being loaded,
     * and how many bytes of records that are not yet written.
     */
    record Room(int threads, long records, long unwrittenBytes) {
        static final Room SMALL = new Room(512, 100_000, 2 << 20);

        /** A server needs the index of every running thread, or each new line has it read that thread's whole file. */
        static final Room OF_A_CACHE = new Room(
                20_000,
                Math.max(SMALL.records, Runtime.getRuntime().maxMemory() / 2000),
                Runtime.getRuntime().maxMemory() / 64);
    }

    public Mirror(Path folder) throws IOException {
        this(Files.createDirectories(folder), false, Room.OF_A_CACHE);
    }

    Mirror(Path folder, boolean temporary, Room room) {
        this.folder = folder;
        this.temporary = temporary;
        this.room = room;
        this.writer = new LogWriter(!temporary);
    }

    /** Creates a mirror in a temporary folder that only its owner can read. Closing the mirror deletes the folder. */
    public static Mirror temporary() {
        return Uncheck.get(() -> new Mirror(Scratch.newFolder(), true, Room.SMALL));
    }

    public void append(Topic topic, String key, long offset, byte @Nullable [] value) {
        String threadId = Keys.threadOf(key);
        Arrival arrival = Arrival.of(topic, key.substring(threadId.length()), offset, value);
        locked(() -> {
            ThreadLog log = log(threadId);
            if (topic.isSummed()) {
                unsettled
                        .computeIfAbsent(threadId, id -> new EnumMap<>(Topic.class))
                        .putIfAbsent(topic, offset);
            }
            change(log, () -> {
                log.append(arrival);
                return unflushed.add(log);
            });
            if (log.holdsErasedBytes()) {
                erased.add(threadId);
            }
            if (topic == Topic.CONTENT && log.hasEarlyDeletions()) {
                earlyDeletions.put(threadId, Instant.now());
            }
            while (unwrittenBytes > room.unwrittenBytes()) {
                flush(unflushed.iterator().next());
            }
            return log;
        });
    }

    /** Keeps count of what the log has in memory. */
    private <T> T change(ThreadLog log, IOSupplier<T> work) throws IOException {
        unwrittenBytes -= log.unwrittenBytes();
        indexedRecords -= log.settled.records.size();
        try {
            return work.get();
        } finally {
            unwrittenBytes += log.unwrittenBytes();
            indexedRecords += log.settled.records.size();
        }
    }

    private void flush(ThreadLog log) throws IOException {
        if (unflushed.contains(log)) {
            change(log, () -> {
                if (log.isWasteful()) {
                    log.compact(writer);
                }
                log.flush(writer);
                return unflushed.remove(log);
            });
            if (!temporary) {
                unsynced.add(log.file);
            }
        }
    }

    /** A view, since a change may touch a million records. */
    private static List<Touched> touched(List<LogEntry> records) {
        return new AbstractList<>() {
            @Override
            public Touched get(int index) {
                LogEntry record = records.get(index);
                return new Touched(
                        record.topic(),
                        record.offset(),
                        record.isHead() ? "" : record.id(),
                        record.isMessage(),
                        record.isNote());
            }

            @Override
            public int size() {
                return records.size();
            }
        };
    }

    public Map<String, Map<Topic, Long>> unsettled() {
        return Collections.unmodifiableMap(unsettled);
    }

    /** Whether a thread's head record has arrived. Until it has, the thread's first change is incomplete. */
    public boolean hasHead(String threadId) {
        return locked(() -> log(threadId).hasHead());
    }

    /** Makes a thread's pending records visible to readers if they form a whole change, and returns what it touched. */
    public Optional<List<Touched>> settle(String threadId) {
        return !unsettled.containsKey(threadId)
                ? Optional.empty()
                : locked(() -> {
                    ThreadLog log = log(threadId);
                    Optional<List<LogEntry>> changed = change(log, log::settle);
                    if (changed.isPresent()) {
                        unsettled.remove(threadId);
                    }
                    return changed.map(Mirror::touched);
                });
    }

    /** Reads a thread's last whole version, and holds no lock meanwhile. The result is empty if it has none. */
    public <T> Optional<T> read(String threadId, Function<Conversation, T> reader) {
        return Uncheck.get(() -> {
            SettledVersion version;
            FileChannel in;
            synchronized (logs) {
                ThreadLog log = log(threadId);
                version = log.settled;
                if (version.head == null) {
                    return Optional.empty();
                }
                in = ThreadLog.open(log.file);
                version.readers.incrementAndGet();
            }
            try (in) {
                return Optional.of(reader.apply(new LogConversation(version, in)));
            } finally {
                version.readers.decrementAndGet();
            }
        });
    }

    /** The same for a mirror that another process writes. */
    public static <T> Optional<T> readBeside(Path folder, String threadId, Function<StoredConversation, T> reader) {
        Path file = folder.resolve(Hashes.uuid(threadId));
        return Uncheck.get(() -> {
            try (FileChannel in = FileChannel.open(file)) {
                // It reads only through the channel, since the writer may put a compacted file in this one's place.
                SettledVersion version = new ThreadLog(file, in, Long.MAX_VALUE).settled;
                return version.head != null
                        ? Optional.of(reader.apply(new LogConversation(version, in)))
                        : Optional.empty();
            } catch (NoSuchFileException unknown) {
                return Optional.empty();
            }
        });
    }

    /** Whether a thread cannot settle because a newer turnlog may have written one of its records. */
    public boolean isHeldBack(String threadId) {
        return locked(() -> log(threadId).isHeldBack());
    }

    /** Passes a thread's last whole version to the visitor, and returns false if it has none. */
    public boolean visit(String threadId, Consumer<Conversation> visitor) {
        return read(threadId, conversation -> {
                    visitor.accept(conversation);
                    return true;
                })
                .isPresent();
    }

    /** The caller holds the lock. */
    private ThreadLog log(String threadId) throws IOException {
        ThreadLog log = logs.get(threadId);
        if (log == null) {
            makeRoom();
            Path file = folder.resolve(Hashes.uuid(threadId));
            long from = requireNonNullElse(pendingFrom.remove(threadId), Long.MAX_VALUE);
            try (FileChannel in = FileChannel.open(file)) {
                log = new ThreadLog(file, in, from);
            } catch (NoSuchFileException isNew) {
                log = new ThreadLog(file);
            }
            logs.put(threadId, log);
            indexedRecords += log.settled.records.size();
        }
        return log;
    }

    private void makeRoom() throws IOException {

        for (var oldest = logs.entrySet().iterator();
                logs.size() >= room.threads() || (indexedRecords > room.records() && logs.size() > 16); ) {
            Map.Entry<String, ThreadLog> leaving = oldest.next();
            flush(leaving.getValue());
            if (unsettled.containsKey(leaving.getKey())) {
                pendingFrom.put(leaving.getKey(), leaving.getValue().pendingFrom());
            }
            indexedRecords -= leaving.getValue().settled.records.size();
            oldest.remove();
        }
    }

    /**
     * Says that all which the topics held at that time has been settled. So content that was deleted before then belongs to no
     * erasure that is still to come, and was only no longer named.
     */
    public void purgeUpTo(Instant time) {
        locked(() -> {
            for (Map.Entry<String, Instant> seen : Map.copyOf(earlyDeletions).entrySet()) {
                if (seen.getValue().isBefore(time) && !unsettled.containsKey(seen.getKey())) {
                    ThreadLog log = log(seen.getKey());
                    change(log, () -> {
                        log.applyEarlyDeletions();
                        return erased.add(seen.getKey());
                    });
                    earlyDeletions.remove(seen.getKey());
                }
            }
            return time;
        });
        purge();
    }

    /** Rewrites the files that still have erased records. One that is in the middle of a change waits for the next call. */
    public void purge() {
        for (String threadId : locked(() -> List.copyOf(erased))) {
            locked(() -> {
                ThreadLog log = log(threadId);
                return !unsettled.containsKey(threadId)
                        && change(log, () -> {
                            log.compact(writer);
                            return erased.remove(threadId);
                        });
            });
        }
    }

    private void flushAll() throws IOException {
        for (ThreadLog log : locked(() -> List.copyOf(unflushed))) {
            synchronized (logs) {
                flush(log);
            }
        }
    }

    /** Puts all that was appended so far on disk, so that it survives a power cut. Any thread may call it, and appending goes on. */
    public void sync() throws IOException {
        purge();
        if (!temporary) {
            flushAll();
        }
        for (Path file : locked(() -> List.copyOf(unsynced))) {
            locked(() -> unsynced.remove(file));
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.force(false);
            } catch (NoSuchFileException purged) {
                // Nothing was left of its thread.
            }
        }
    }

    public void clear() {
        locked(() -> {
            logs.clear();
            pendingFrom.clear();
            unflushed.clear();
            indexedRecords = 0;
            unwrittenBytes = 0;
            unsettled.clear();
            erased.clear();
            earlyDeletions.clear();
            unsynced.clear();
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
                for (Path file : files) {
                    Files.delete(file);
                }
            }
            return folder;
        });
    }

    @Override
    public void close() {
        Uncheck.run(() -> {
            try (writer) {
                if (temporary) {
                    clear();
                    Files.delete(folder);
                }
                flushAll();
            }
        });
    }

    private <T> T locked(IOSupplier<T> work) {
        synchronized (logs) {
            return Uncheck.get(work);
        }
    }
}
