package dev.turnlog.transcript;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Splits bytes into lines. Only a line feed ends a line, and nothing is decoded here. */
public final class Lines {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;

    private Lines() {}

    /** Returns the index of the next line feed, or -1. Every input byte passes here, so it tests eight at a time. */
    public static int nextFeed(byte[] bytes, int from, int to) {
        int i = from;
        for (; i <= to - Long.BYTES; i += Long.BYTES) {
            long found = places((long) WORDS.get(bytes, i), '\n');
            if (found != 0) {
                return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (i < to && bytes[i] != '\n') {
            i++;
        }
        return i < to ? i : -1;
    }

    /** The same for the next line feed, quote or backslash, but it returns {@code to} if there is none. */
    public static int nextFeedQuoteOrBackslash(byte[] bytes, int from, int to) {
        int i = from;
        for (; i <= to - Long.BYTES; i += Long.BYTES) {
            long word = (long) WORDS.get(bytes, i);
            long found = places(word, '\n') | places(word, '"') | places(word, '\\');
            if (found != 0) {
                return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        while (i < to && bytes[i] != '\n' && bytes[i] != '"' && bytes[i] != '\\') {
            i++;
        }
        return i;
    }

    /** Its lowest set bit is in the first of the eight bytes that is the wanted one. */
    private static long places(long word, char wanted) {
        long zeros = word ^ (wanted * ONES);
        return (zeros - ONES) & ~zeros & (ONES << 7);
    }

    public interface Visitor {
        /**
         * Receives one line, and returns whether to go on to the next.
         *
         * @param line the line's bytes, or null if it is longer than the limit
         * @param ended whether the line ends in a line feed
         */
        boolean visit(byte @Nullable [] line, long start, long end, boolean ended) throws IOException;
    }

    /** Visits each line of a stream, holding no more than {@code limit} bytes of any line in memory. */
    public static void read(InputStream in, int limit, Visitor visitor) throws IOException {
        byte[] buffer = new byte[8 << 10];
        var line = new ByteArrayOutputStream();
        long start = 0;
        long end = 0;
        for (int filled = in.read(buffer); filled >= 0; filled = in.read(buffer)) {
            for (int from = 0; from < filled; ) {
                int feed = nextFeed(buffer, from, filled);
                int to = feed < 0 ? filled : feed + 1;
                end += to - from;
                if (end - start <= limit) {
                    line.write(buffer, from, to - from);
                }
                from = to;
                if (feed >= 0) {
                    if (!visitor.visit(end - start <= limit ? line.toByteArray() : null, start, end, true)) {
                        return;
                    }
                    line.reset();
                    start = end;
                }
            }
        }
        if (end > start) {
            visitor.visit(end - start <= limit ? line.toByteArray() : null, start, end, false);
        }
    }
}
