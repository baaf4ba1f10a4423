package dev.turnlog.read.mirror;

import com.github.luben.zstd.Zstd;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thread's output records in an append-only file, with an index in memory. New records stay pending, and hidden
 * from readers, until they match the checksums in the thread's head and the content that they refer to has arrived.
 */
final class ThreadLog {
    private static final long SLACK_BYTES = 1 << 20;

    final Path file;
    SettledVersion settled = new SettledVersion(new HashMap<>());
    private Map<String, LogEntry> pending = new LinkedHashMap<>();
    private long length;
    private long liveBytes;
    private long historySum;
    private long setAsideSum;

    /** Tombstones of content that came before those of the messages that refer to it, and wait for them. */
    private final Map<String, LogEntry> earlyDeletions = new HashMap<>();

    private boolean hasSeenErasure;
    private boolean holdsErasedBytes;

    /** The latest head, once it has been read, and where it stands in the file. */
    private @Nullable ThreadHead head;

    private long headAt = -1;

    /** The file, while its index is being built. */
    private @Nullable FileChannel scanning;

    /**
     * Builds the index by scanning the file. Records from the position {@code pendingFrom} on are pending, and so are those of
     * a change that was not whole when the last process ended.
     */
    ThreadLog(Path file, long pendingFrom) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            try (FileChannel channel = FileChannel.open(file)) {
                scan(channel, pendingFrom);
            }
        }
    }

    private ThreadLog(Path file) {
        this.file = file;
    }

    /** Reads only through the channel, since another process may put a compacted file in this one's place meanwhile. */
    static SettledVersion lastWholeVersion(Path file, FileChannel channel) throws IOException {
        var log = new ThreadLog(file);
        log.scan(channel, Long.MAX_VALUE);
        return log.settled;
    }

    private void scan(FileChannel channel, long pendingFrom) throws IOException {
        scanning = channel;
        var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        try {
            while (true) {
                LogEntry record = LogEntry.read(in, length);
                in.skipNBytes(record.end() - record.at());
                if (record.topic().isSummed() && length <= pendingFrom) {
                    settle();
                }
                index(record);
            }
        } catch (EOFException end) {
            // This is the end of the file. If a crash cut the last record short, the next append overwrites it.
        }
        if (length <= pendingFrom) {
            settle();
        }
        scanning = null;
    }

    long length() {
        return length;
    }

    /** It takes the value as it is, or compressed to fewer bytes. */
    void append(FileChannel out, LogEntry record, byte @Nullable [] stored) throws IOException {
        index(write(out, length, record, stored));
    }

    private static LogEntry write(FileChannel out, long start, LogEntry entry, byte @Nullable [] stored)
            throws IOException {
        ByteBuffer value = ByteBuffer.wrap(stored == null ? new byte[0] : stored);
        ByteBuffer[] buffers = {entry.at(0, value.limit()).header(), value};
        long valueStart = start + buffers[0].remaining();
        out.position(start);
        while (buffers[0].hasRemaining() || buffers[1].hasRemaining()) {
            out.write(buffers);
        }
        return entry.at(valueStart, value.limit());
    }

    private void index(LogEntry record) {
        length = record.end();
        hasSeenErasure |= record.key().equals(LogEntry.ERASED);
        holdsErasedBytes |= record.length() < 0 && (hasSeenErasure || !hasHead());
        if (record.length() < 0 && record.topic() == Topic.CONTENT && awaitsErasure()) {
            earlyDeletions.put(record.key(), record);
            return;
        }
        earlyDeletions.remove(record.key());

        LogEntry before = latest(record.key());
        long change = record.checksum() - (before == null ? 0 : before.checksum());
        historySum += record.topic() == Topic.HISTORY ? change : 0;
        setAsideSum += record.topic() == Topic.SET_ASIDE ? change : 0;
        liveBytes += record.stored() - (before == null ? 0 : before.stored());
        if (record.topic().isSummed()) {
            pending.put(record.key(), record);
        } else {
            settled = settled.forChange();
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
        if (record.length() < 0) {
            settled.records.remove(record.key());
        } else {
            settled.records.put(record.key(), record);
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
    Optional<List<LogEntry>> settle() throws IOException {
        if (!matchesHead()
                || !pending.values().stream()
                        .allMatch(record -> settled.records.keySet().containsAll(record.needs()))) {
            return Optional.empty();
        }
        List<LogEntry> changed = List.copyOf(pending.values());
        pending = new LinkedHashMap<>();
        settled = settled.forChange();
        changed.forEach(this::keep);
        if (hasSeenErasure) {
            earlyDeletions.values().forEach(this::keep);
            earlyDeletions.clear();
        }
        return Optional.of(changed);
    }

    private boolean matchesHead() throws IOException {
        LogEntry latest = latest(LogEntry.HEAD);
        if (latest == null || latest.hasUnknownSchema()) {
            return false;
        }
        if (latest.length() < 0) {
            return historySum == 0 && setAsideSum == 0;
        }
        if (head == null || headAt != latest.at()) {
            head = Codec.decode(read(latest), ThreadHead.class);
            headAt = latest.at();
        }
        return historySum == head.historySum() && setAsideSum == head.setAsideSum();
    }

    private byte[] read(LogEntry record) throws IOException {
        if (scanning != null) {
            return value(scanning, record);
        }
        try (FileChannel in = FileChannel.open(file)) {
            return value(in, record);
        }
    }

    /** Whether most of the file is superseded records, which pile up as a running turn updates its message. */
    boolean isWasteful() {
        return pending.isEmpty() && length > 2 * liveBytes + 400L * settled.records.size() + SLACK_BYTES;
    }

    /** Whether the file still has records that an erasure has deleted. */
    boolean holdsErasedBytes() {
        return holdsErasedBytes;
    }

    /** No record may be pending. */
    void compact() throws IOException {
        hasSeenErasure = false;
        holdsErasedBytes = false;
        if (settled.records.isEmpty()) {
            Files.deleteIfExists(file);
            length = 0;
            headAt = -1;
            return;
        }
        Path fresh = file.resolveSibling("compacting");
        long end = 0;
        // A reader keeps the old index, and the old file open.
        settled = settled.forChange();
        try (FileChannel in = FileChannel.open(file);
                FileChannel out = FileChannel.open(
                        fresh,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING,
                        StandardOpenOption.WRITE)) {
            for (Map.Entry<String, LogEntry> entry : settled.records.entrySet()) {
                entry.setValue(write(out, end, entry.getValue(), stored(in, entry.getValue())));
                end = entry.getValue().end();
            }
            for (LogEntry waiting : earlyDeletions.values()) {
                end = write(out, end, waiting, null).end();
            }
            out.force(false);
        }
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        length = end;
        headAt = -1;
    }

    static byte[] value(FileChannel in, LogEntry record) throws IOException {
        byte[] stored = stored(in, record);
        return record.isCompressed() ? Zstd.decompress(stored, record.length()) : stored;
    }

    private static byte[] stored(FileChannel in, LogEntry record) throws IOException {
        ByteBuffer value = ByteBuffer.allocate(record.stored());
        while (value.hasRemaining()) {
            if (in.read(value, record.at() + value.position()) < 0) {
                throw new EOFException("the local copy of the history is cut short");
            }
        }
        return value.array();
    }
}
