package dev.turnlog.read.mirror;

import dev.turnlog.model.Source;
import dev.turnlog.model.View;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One thread's output records in an append-only file, with an index in memory. New records stay pending, and hidden
 * from readers, until they match the checksums in the thread's head and the content that they refer to has arrived.
 */
final class ThreadLog {
    private static final long SLACK_BYTES = 1 << 20;

    final Path file;
    final Map<String, LogEntry> settled = new HashMap<>();
    private final Map<String, LogEntry> pending = new LinkedHashMap<>();
    private final Map<View, List<LogEntry>> orders = new ConcurrentHashMap<>();
    private long length;
    private long liveBytes;
    private long historySum;
    private long setAsideSum;

    /** Builds the index by scanning the file. Records from the position {@code pendingFrom} on are pending. */
    ThreadLog(Path file, long pendingFrom) throws IOException {
        this.file = file;
        if (!Files.exists(file)) {
            return;
        }
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            while (true) {
                LogEntry record = LogEntry.read(in, length);
                in.skipNBytes(record.end() - record.at());
                index(record, length >= pendingFrom);
            }
        } catch (EOFException end) {
            // This is the end of the file. If a crash cut the last record short, the next append overwrites it.
        }
    }

    long length() {
        return length;
    }

    void append(FileChannel out, LogEntry record, byte @Nullable [] value) throws IOException {
        index(write(out, length, record, value), true);
    }

    private static LogEntry write(FileChannel out, long start, LogEntry record, byte @Nullable [] value)
            throws IOException {
        ByteBuffer[] buffers = {record.header(), ByteBuffer.wrap(value == null ? new byte[0] : value)};
        long valueStart = start + buffers[0].remaining();
        out.position(start);
        while (buffers[0].hasRemaining() || buffers[1].hasRemaining()) {
            out.write(buffers);
        }
        return record.at(valueStart);
    }

    private void index(LogEntry record, boolean isPending) {
        LogEntry before = latest(record.key());
        long change = record.checksum() - (before == null ? 0 : before.checksum());
        historySum += record.topic() == Topic.HISTORY ? change : 0;
        setAsideSum += record.topic() == Topic.SET_ASIDE ? change : 0;
        liveBytes += Math.max(0, record.length()) - (before == null ? 0 : Math.max(0, before.length()));
        length = record.end();
        if (isPending && record.topic() != Topic.CONTENT) {
            pending.put(record.key(), record);
        } else {
            keep(record);
        }
    }

    private @Nullable LogEntry latest(String key) {
        return pending.getOrDefault(key, settled.get(key));
    }

    private void keep(LogEntry record) {
        if (record.length() < 0) {
            settled.remove(record.key());
        } else {
            settled.put(record.key(), record);
        }
    }

    boolean hasHead() {
        return latest(LogEntry.HEAD) != null;
    }

    /** If the pending records complete a version of the thread, settles them and returns them. */
    Optional<List<LogEntry>> settle() throws IOException {
        LogEntry headRecord = latest(LogEntry.HEAD);
        if (headRecord == null
                || !pending.values().stream()
                        .allMatch(record -> settled.keySet().containsAll(record.needs()))) {
            return Optional.empty();
        }
        ThreadHead head = null;
        if (headRecord.length() >= 0) {
            try (FileChannel in = FileChannel.open(file)) {
                head = Codec.decode(value(in, headRecord), ThreadHead.class);
            }
        }
        if (historySum != (head == null ? 0 : head.historySum())
                || setAsideSum != (head == null ? 0 : head.setAsideSum())) {
            return Optional.empty();
        }
        List<LogEntry> changed = List.copyOf(pending.values());
        changed.forEach(this::keep);
        pending.clear();
        orders.clear();
        return Optional.of(changed);
    }

    /** Whether most of the file is superseded records, which pile up as a running turn updates its message. */
    boolean isWasteful() {
        return pending.isEmpty() && length > 2 * liveBytes + 400L * settled.size() + SLACK_BYTES;
    }

    void compact() throws IOException {
        Path fresh = file.resolveSibling("compacting");
        long end = 0;
        try (FileChannel in = FileChannel.open(file);
                FileChannel out = FileChannel.open(
                        fresh,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING,
                        StandardOpenOption.WRITE)) {
            for (Map.Entry<String, LogEntry> entry : settled.entrySet()) {
                entry.setValue(write(out, end, entry.getValue(), value(in, entry.getValue())));
                end = entry.getValue().end();
            }
            out.force(false);
        }
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        length = end;
        orders.clear();
    }

    static byte[] value(FileChannel in, LogEntry record) throws IOException {
        ByteBuffer value = ByteBuffer.allocate(record.length());
        while (value.hasRemaining()) {
            if (in.read(value, record.at() + value.position()) < 0) {
                throw new EOFException("the local copy of the history is cut short");
            }
        }
        return value.array();
    }

    /** Returns the view's messages in history order, with the notes in place between them. */
    List<LogEntry> order(View view) {
        return orders.computeIfAbsent(view, unused -> {
            Comparator<LogEntry> byPosition = Comparator.comparingLong(LogEntry::position);
            List<LogEntry> messages = settled.values().stream()
                    .filter(record -> record.isMessage()
                            && (view == View.CANONICAL
                                    ? record.topic() == Topic.HISTORY
                                    : record.source() != Source.SNAPSHOT))
                    .sorted(
                            view == View.CANONICAL
                                    ? Comparator.comparing(LogEntry::source).thenComparing(byPosition)
                                    : byPosition)
                    .toList();
            var notes = new ArrayDeque<>(settled.values().stream()
                    .filter(LogEntry::isNote)
                    .sorted(byPosition)
                    .toList());
            var order = new ArrayList<LogEntry>();
            for (LogEntry message : messages) {
                while (!notes.isEmpty() && notes.getFirst().position() < message.nativePosition()) {
                    order.add(notes.removeFirst());
                }
                order.add(message);
            }
            order.addAll(notes);
            return order;
        });
    }
}
