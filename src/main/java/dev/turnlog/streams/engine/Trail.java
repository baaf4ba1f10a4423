package dev.turnlog.streams.engine;

import dev.turnlog.streams.engine.StoreTables.At;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The running checksum at the end of each line in one range. With these, a shorter copy of a file can be told to be a
 * prefix of a longer one, or to differ from it, without keeping the bytes of either.
 */
record Trail(ByteBuffer points) {
    private static final int POINT_BYTES = Long.BYTES + Integer.BYTES;

    /** Keeps a row small where a range is all line feeds. */
    private static final int ROW_POINTS = 16 << 10;

    static final class Writer {
        private final List<ByteBuffer> rows = new ArrayList<>();

        void add(long offset, long checksum) {
            ByteBuffer last = rows.isEmpty() ? null : rows.get(rows.size() - 1);
            if (last == null || !last.hasRemaining()) {
                last = ByteBuffer.allocate(POINT_BYTES * (last == null ? 512 : ROW_POINTS));
                rows.add(last);
            }
            last.putLong(offset).putInt((int) checksum);
        }

        void save(ThreadUpdate thread, String generation) {
            for (ByteBuffer row : rows) {
                long lastOffset = row.getLong(row.position() - POINT_BYTES);
                thread.put(StoreTables.TRAILS, new At(generation, lastOffset), new Trail(row.flip()));
            }
        }
    }

    /** Whether a generation has a line that ends at this offset with this checksum. */
    static boolean passes(ThreadUpdate thread, String generation, long offset, long checksum) {
        ByteBuffer points = thread.first(
                        StoreTables.TRAILS, new At(generation, offset), new At(generation, Long.MAX_VALUE))
                .map(Trail::points)
                .orElse(ByteBuffer.allocate(0));
        for (int at = 0; at < points.limit(); at += POINT_BYTES) {
            if (points.getLong(at) == offset) {
                return points.getInt(at + Long.BYTES) == (int) checksum;
            }
        }
        return offset == 0;
    }
}
