package dev.turnlog.streams.topology;

import dev.turnlog.streams.engine.ByteStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The small rows that one task has read lately, and the keys that had none. Each line of a running thread reads the same dozen,
 * and RocksDB would take a fifth of the stream thread's time to find them. Streams' own cache remembers no absence, and holds
 * writes back.
 */
public final class RecentRows {
    static final int LARGEST_ROW = 4 << 10;

    /** A map's node, and the headers of a key and a value. */
    private static final int OVERHEAD_BYTES = 120;

    private static final byte[] ABSENT = new byte[0];

    private final long budget;
    private final Map<String, byte[]> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private long used;

    RecentRows(long budget) {
        this.budget = budget;
    }

    /** One for each partition, which share a budget in bytes. */
    public static List<RecentRows> of(int partitions, long budget) {
        return Stream.generate(() -> new RecentRows(budget / partitions))
                .limit(partitions)
                .toList();
    }

    /** A view of the store that remembers its rows here. All writes must go through such a view, until {@link #clear}. */
    ByteStore over(ByteStore store) {
        return new ByteStore() {
            @Override
            public byte @Nullable [] get(String key) {
                return read(store, key);
            }

            @Override
            public void put(String key, byte @Nullable [] value) {
                write(store, key, value);
            }

            @Override
            public void scan(String from, String to, Visitor visitor) {
                store.scan(from, to, visitor);
            }
        };
    }

    private synchronized byte @Nullable [] read(ByteStore store, String key) {
        byte[] value = leastRecentFirst.get(key);
        if (value != null) {
            return value == ABSENT ? null : value;
        }
        value = store.get(key);
        remember(key, value);
        return value;
    }

    /** A row that has not been read is not kept, since most are never read again. */
    private synchronized void write(ByteStore store, String key, byte @Nullable [] value) {
        boolean wasRead = forget(key);
        store.put(key, value);
        if (wasRead) {
            remember(key, value);
        }
    }

    private void remember(String key, byte @Nullable [] value) {
        byte[] kept = value == null ? ABSENT : value;
        if (kept.length <= LARGEST_ROW) {
            leastRecentFirst.put(key, kept);
            used += bytes(key, kept);
        }
        while (used > budget) {
            forget(leastRecentFirst.keySet().iterator().next());
        }
    }

    private boolean forget(String key) {
        byte[] value = leastRecentFirst.remove(key);
        used -= value == null ? 0 : bytes(key, value);
        return value != null;
    }

    private static long bytes(String key, byte[] value) {
        return (long) OVERHEAD_BYTES + key.length() + value.length;
    }

    synchronized void clear() {
        leastRecentFirst.clear();
        used = 0;
    }
}
