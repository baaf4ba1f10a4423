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

/** One thread's records in an append-only file. New ones are pending until they make a whole version with its head. */
final class ThreadLog {
    private static final long SLACK_BYTES = 1 << 20;

    final Path file;
    final Map<String, Cell> settled = new HashMap<>();
    private final Map<String, Cell> pending = new LinkedHashMap<>();
    private final Map<View, List<Cell>> orders = new ConcurrentHashMap<>();
    private long length;
    private long liveBytes;
    private long historySum;
    private long setAsideSum;

    /** Reads the file's index. Records from {@code pendingFrom} on are pending. */
    ThreadLog(Path file, long pendingFrom) throws IOException {
        this.file = file;
        if (!Files.exists(file)) {
            return;
        }
        try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            while (true) {
                Cell cell = Cell.read(in, length);
                in.skipNBytes(cell.end() - cell.at());
                index(cell, length >= pendingFrom);
            }
        } catch (EOFException end) {
            // A crash may have cut the last record. The next one is written over it.
        }
    }

    long length() {
        return length;
    }

    void append(FileChannel out, Cell cell, byte @Nullable [] value) throws IOException {
        index(write(out, length, cell, value), true);
    }

    private static Cell write(FileChannel out, long start, Cell cell, byte @Nullable [] value) throws IOException {
        ByteBuffer[] record = {cell.header(), ByteBuffer.wrap(value == null ? new byte[0] : value)};
        long valueStart = start + record[0].remaining();
        out.position(start);
        while (record[0].hasRemaining() || record[1].hasRemaining()) {
            out.write(record);
        }
        return cell.at(valueStart);
    }

    private void index(Cell cell, boolean isPending) {
        Cell before = latest(cell.key());
        long change = cell.checksum() - (before == null ? 0 : before.checksum());
        historySum += cell.topic() == Topic.HISTORY ? change : 0;
        setAsideSum += cell.topic() == Topic.SET_ASIDE ? change : 0;
        liveBytes += Math.max(0, cell.length()) - (before == null ? 0 : Math.max(0, before.length()));
        length = cell.end();
        if (isPending && cell.topic() != Topic.CONTENT) {
            pending.put(cell.key(), cell);
        } else {
            keep(cell);
        }
    }

    private @Nullable Cell latest(String key) {
        return pending.getOrDefault(key, settled.get(key));
    }

    private void keep(Cell cell) {
        if (cell.length() < 0) {
            settled.remove(cell.key());
        } else {
            settled.put(cell.key(), cell);
        }
    }

    boolean hasHead() {
        return latest(Cell.HEAD) != null;
    }

    /** If the pending records make a whole version, makes it the settled one and returns them. */
    Optional<List<Cell>> settle() throws IOException {
        Cell headCell = latest(Cell.HEAD);
        if (headCell == null
                || !pending.values().stream().allMatch(cell -> settled.keySet().containsAll(cell.needs()))) {
            return Optional.empty();
        }
        ThreadHead head = null;
        if (headCell.length() >= 0) {
            try (FileChannel in = FileChannel.open(file)) {
                head = Codec.decode(value(in, headCell), ThreadHead.class);
            }
        }
        if (historySum != (head == null ? 0 : head.historySum())
                || setAsideSum != (head == null ? 0 : head.setAsideSum())) {
            return Optional.empty();
        }
        List<Cell> changed = List.copyOf(pending.values());
        changed.forEach(this::keep);
        pending.clear();
        orders.clear();
        return Optional.of(changed);
    }

    /** Whether most of the file is old versions, as a live turn leaves them. */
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
            for (Map.Entry<String, Cell> entry : settled.entrySet()) {
                entry.setValue(write(out, end, entry.getValue(), value(in, entry.getValue())));
                end = entry.getValue().end();
            }
            out.force(false);
        }
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
        length = end;
        orders.clear();
    }

    static byte[] value(FileChannel in, Cell cell) throws IOException {
        ByteBuffer value = ByteBuffer.allocate(cell.length());
        while (value.hasRemaining()) {
            if (in.read(value, cell.at() + value.position()) < 0) {
                throw new EOFException("the local copy of the history is cut short");
            }
        }
        return value.array();
    }

    /** The view's messages in history order, with the notes between them. */
    List<Cell> order(View view) {
        return orders.computeIfAbsent(view, unused -> {
            Comparator<Cell> byPosition = Comparator.comparingLong(Cell::position);
            List<Cell> messages = settled.values().stream()
                    .filter(cell -> cell.isMessage()
                            && (view == View.CANONICAL
                                    ? cell.topic() == Topic.HISTORY
                                    : cell.source() != Source.SNAPSHOT))
                    .sorted(
                            view == View.CANONICAL
                                    ? Comparator.comparing(Cell::source).thenComparing(byPosition)
                                    : byPosition)
                    .toList();
            var notes = new ArrayDeque<>(settled.values().stream()
                    .filter(Cell::isNote)
                    .sorted(byPosition)
                    .toList());
            var order = new ArrayList<Cell>();
            for (Cell message : messages) {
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
