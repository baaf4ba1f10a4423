package dev.turnlog.read.mirror;

import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thread's output records in an append-only file, with an index in memory. New records stay pending, and hidden
 * from readers, until they match the checksums in the thread's head and the content that they refer to has arrived.
 *
 * <p>Records reach the file only at a {@link #flush}. A running turn replaces its message, head and rows with each line, so most
 * records are gone by then and are never written.
 */
final class ThreadLog {
    private static final long SLACK_BYTES = 64 << 10;
    private static final long HEADER_BYTES = 200;

    final Path file;
    SettledVersion settled = new SettledVersion(new HashMap<>(), null);
    private Map<String, LogEntry> pending = new LinkedHashMap<>();
    private long length;

    /** The bytes in the file of the values that nothing has replaced. */
    private long liveBytes;

    private long historySum;
    private long setAsideSum;

    /** The records that are not in the file and have not been replaced, by their values, in the order of their coming. */
    private final Map<LogValue, LogEntry> unwritten = new LinkedHashMap<>();

    private long unwrittenBytes;

    /** Where the pending records begin in the file. It is past the end if none has been written. */
    private long pendingFrom = Long.MAX_VALUE;

    /** Tombstones of content that may have come before those of the messages that refer to it, and wait for them. */
    private final Map<String, LogEntry> earlyDeletions = new HashMap<>();

    private boolean hasSeenErasure;
    private boolean holdsErasedBytes;

    /** The latest head, unless that is a tombstone or of an unknown schema. */
    private @Nullable ThreadHead head;

    /** The log of a thread that has no file yet. */
    ThreadLog(Path file) {
        this.file = file;
    }

    /**
     * Builds the index by scanning the file. Records from the position {@code pendingFrom} on are pending, and so are those of
     * a change that was not whole when the last process ended.
     */
    ThreadLog(Path file, FileChannel channel, long pendingFrom) throws IOException {
        this(file);
        var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        try {
            while (true) {
                LogEntry record = LogEntry.readHeader(in, length);
                in.skipNBytes(record.value().storedBytes());
                if (record.topic().isSummed() && length <= pendingFrom) {
                    settle();
                }
                boolean isHead = record.isHead() && !record.isTombstone() && !record.hasUnknownSchema();
                index(record, isHead ? Codec.decode(record.read(channel), ThreadHead.class) : null);
                length = record.value().end();
                liveBytes += record.value().storedBytes();
            }
        } catch (EOFException end) {
            // This is the end of the file. If a crash cut the last record short, the next flush overwrites it.
        }
        if (length <= pendingFrom) {
            settle();
        }
        this.pendingFrom = pendingFrom;
    }

    long pendingFrom() {
        return pendingFrom;
    }

    long unwrittenBytes() {
        return unwrittenBytes;
    }

    void append(Arrival arrival) {
        LogEntry record = arrival.entry();
        unwritten.put(record.value(), record);
        unwrittenBytes += record.length() + HEADER_BYTES;
        index(record, arrival.head());
    }

    private void index(LogEntry record, @Nullable ThreadHead asHead) {
        hasSeenErasure |= record.key().equals(LogEntry.ERASED);
        holdsErasedBytes |= record.isTombstone() && (hasSeenErasure || !hasHead());
        if (record.isTombstone() && record.topic() == Topic.CONTENT && awaitsErasure()) {
            earlyDeletions.put(record.key(), record);
            return;
        }
        earlyDeletions.remove(record.key());

        if (record.topic().isSummed()) {
            LogEntry before = latest(record.key());
            long change = record.checksum() - (before == null ? 0 : before.checksum());
            historySum += record.topic() == Topic.HISTORY ? change : 0;
            setAsideSum += record.topic() == Topic.SET_ASIDE ? change : 0;
            head = record.isHead() ? asHead : head;
            replaced(pending.put(record.key(), record));
        } else {
            settled = settled.forChange(settled.head);
            keep(record);
        }
    }

    /** Whether readers may still get a version from before the erasure that is deleting its content. */
    private boolean awaitsErasure() {
        return hasSeenErasure ? pending.containsKey(LogEntry.ERASED) : hasHead();
    }

    private @Nullable LogEntry latest(String key) {
        return pending.getOrDefault(key, settled.records.get(key));
    }

    private void keep(LogEntry record) {
        replaced(
                record.isTombstone()
                        ? settled.records.remove(record.key())
                        : settled.records.put(record.key(), record));
    }

    /** The records of an erasure are all written, since a later scan must meet them in their order. */
    private void replaced(@Nullable LogEntry record) {
        if (record != null && !hasSeenErasure && unwritten.remove(record.value()) != null) {
            unwrittenBytes -= record.length() + HEADER_BYTES;
        } else if (record != null) {
            liveBytes -= record.value().storedBytes();
        }
    }

    boolean hasHead() {
        return latest(LogEntry.HEAD) != null;
    }

    /** Whether a pending record has a schema that this version does not know. */
    boolean isHeldBack() {
        return pending.values().stream().anyMatch(LogEntry::hasUnknownSchema);
    }

    /** If the pending records complete a version of the thread, settles them and returns them. */
    Optional<List<LogEntry>> settle() {
        if (!matchesHead()
                || !pending.values().stream()
                        .allMatch(record -> settled.records.keySet().containsAll(record.needs()))) {
            return Optional.empty();
        }
        List<LogEntry> changed = List.copyOf(pending.values());
        pending = new LinkedHashMap<>();
        pendingFrom = Long.MAX_VALUE;
        settled = settled.forChange(head);
        changed.forEach(this::keep);
        if (hasSeenErasure) {
            applyEarlyDeletions();
        }
        return Optional.of(changed);
    }

    boolean hasEarlyDeletions() {
        return !earlyDeletions.isEmpty();
    }

    void applyEarlyDeletions() {
        settled = settled.forChange(settled.head);
        earlyDeletions.values().forEach(this::keep);
        earlyDeletions.clear();
    }

    private boolean matchesHead() {
        LogEntry latest = latest(LogEntry.HEAD);
        if (latest != null && latest.isTombstone()) {
            return historySum == 0 && setAsideSum == 0;
        }
        return head != null && historySum == head.historySum() && setAsideSum == head.setAsideSum();
    }

    void flush(LogWriter writer) throws IOException {
        if (unwritten.isEmpty()) {
            return;
        }
        try (FileChannel out = open(file)) {
            Iterator<LogValue> places = writer.write(unwritten.values(), out, out.truncate(length), length)
                    .iterator();
            for (LogEntry record : unwritten.values()) {
                if (record.equals(pending.get(record.key()))) {
                    pendingFrom = Math.min(pendingFrom, length);
                }
                record.value().movedTo(places.next());
                length = record.value().end();
                liveBytes += record.value().storedBytes();
            }
        }
        unwritten.clear();
        unwrittenBytes = 0;
    }

    /** Whether most of the file is records that have been replaced. */
    boolean isWasteful() {
        return pending.isEmpty() && length > 2 * (liveBytes + HEADER_BYTES * settled.records.size()) + SLACK_BYTES;
    }

    /** Whether the file still has records that an erasure has deleted. */
    boolean holdsErasedBytes() {
        return holdsErasedBytes;
    }

    /** Writes the file anew. No record may be pending. A reader keeps the old index, and the old file open. */
    void compact(LogWriter writer) throws IOException {
        hasSeenErasure = false;
        holdsErasedBytes = false;
        unwritten.clear();
        unwrittenBytes = 0;
        length = 0;
        liveBytes = 0;
        if (settled.records.isEmpty()) {
            Files.deleteIfExists(file);
            return;
        }
        var records = new ArrayList<>(settled.records.values());
        records.addAll(earlyDeletions.values());
        Path fresh = file.resolveSibling("compacting");
        try (FileChannel in = open(file);
                FileChannel out = open(fresh).truncate(0)) {
            Iterator<LogValue> places = writer.write(records, in, out, 0).iterator();
            out.force(false);
            settled = settled.forChange(settled.head);
            for (LogEntry record : records) {
                LogValue place = places.next();
                if (!record.isTombstone()) {
                    settled.records.put(record.key(), record.with(place));
                }
                length = place.end();
                liveBytes += place.storedBytes();
            }
        }
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
    }

    static FileChannel open(Path file) throws IOException {
        return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }
}
