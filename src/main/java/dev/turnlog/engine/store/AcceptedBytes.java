package dev.turnlog.engine.store;

import dev.turnlog.records.FileState;
import dev.turnlog.records.Generation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** How much of a generation has arrived without a gap. Only the intake of ranges changes it. */
public final class AcceptedBytes {
    private static final int HOSTS = 16;

    public long offset;

    /** The CRC-32C of the bytes before {@link #offset}. */
    public long checksum;

    /** Whether the file ended at {@link #offset} when it was last seen. */
    public boolean atEnd;

    /** Whether it has ever reached its file's end. Until then it is no version of the file, only the start of one. */
    public boolean reachedEnd;

    public int parked;

    /** Ranges that did not fit. A rise tells the shipper to go on from {@link #offset}. */
    public long stalls;

    public long writerEpoch;

    /** The file on each host, the one that was seen last at the end. */
    public List<FileState> files = new ArrayList<>();

    /** The latest modification time that the file had on the generation's own host. */
    public long modified;

    /** The first such time. */
    public long firstModified;

    /** Orders a thread's generations, so that the greatest is its history. Of two copies of one file the longer counts. */
    public static <T> Comparator<T> order(Function<T, Generation> generation, Function<T, AcceptedBytes> accepted) {
        // The checksum and the id only make the order total.
        return Comparator.comparing(generation, Generation.ORDER)
                .thenComparingLong(copy -> accepted.apply(copy).offset)
                .thenComparingLong(copy -> accepted.apply(copy).checksum)
                .thenComparing(copy -> generation.apply(copy).id());
    }

    public void seenAs(FileState file) {
        files.removeIf(old -> old.sighting().host().equals(file.sighting().host()));
        if (files.size() == HOSTS) {
            files.remove(0);
        }
        files.add(file);
    }
}
