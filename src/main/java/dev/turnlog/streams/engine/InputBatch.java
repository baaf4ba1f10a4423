package dev.turnlog.streams.engine;

import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.support.Limits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of the input that a rebuild has read, by thread. Live lines were sent one by one, and most of the work on a range
 * is the same for one line as for a hundred. So ranges that follow each other are joined, as if their shipper had waited.
 */
final class InputBatch {
    /** Each record may be of another thread, and a batch is applied at one go. */
    private static final int RECORDS = 256;

    private final Map<String, List<Run>> byThread = new LinkedHashMap<>();
    private int records;
    private long bytes;

    /** Records that are applied as one. A dead letter names the first. */
    static final class Run {
        final InputRecord first;
        private final @Nullable Input input;
        private final List<RolloutRange> more = new ArrayList<>();

        private Run(InputRecord first, @Nullable Input input) {
            this.first = first;
            this.input = input;
        }

        private boolean joins(RolloutRange next) {
            return input instanceof RolloutRange range
                    && follows(more.isEmpty() ? range : more.get(more.size() - 1), next);
        }

        /** It is null if the record's schema is unknown. */
        @Nullable
        Input input() {
            if (more.isEmpty() || !(input instanceof RolloutRange range)) {
                return input;
            }
            RolloutRange last = more.get(more.size() - 1);
            ByteBuffer all = ByteBuffer.allocate((int) (last.end() - range.offset()));
            all.put(range.bytes().duplicate());
            more.forEach(next -> all.put(next.bytes().duplicate()));
            return new RolloutRange(
                    range.threadId(),
                    range.generation(),
                    range.offset(),
                    range.checksumBefore(),
                    all.flip(),
                    last.atEnd(),
                    last.file(),
                    last.writerEpoch());
        }
    }

    /** Whether the second is the next whole lines that the same shipper read from the same file. */
    private static boolean follows(RolloutRange first, RolloutRange second) {
        ByteBuffer bytes = first.bytes();
        return second.offset() == first.end()
                && first.atEnd()
                && second.atEnd()
                && bytes.hasRemaining()
                && bytes.get(bytes.limit() - 1) == '\n'
                && second.writerEpoch() == first.writerEpoch()
                && second.generation().equals(first.generation())
                && second.file().sighting().equals(first.file().sighting())
                && second.file().modified() >= first.file().modified()
                && first.checksumIfContinues(first.offset(), first.checksumBefore())
                        .equals(OptionalLong.of(second.checksumBefore()));
    }

    void add(String threadId, InputRecord record, @Nullable Input input) {
        records++;
        bytes += record.value().remaining();
        List<Run> runs = byThread.computeIfAbsent(threadId, id -> new ArrayList<>());
        Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
        if (last != null && input instanceof RolloutRange range && hasRoom() && last.joins(range)) {
            last.more.add(range);
        } else {
            runs.add(new Run(record, input));
        }
    }

    boolean hasRoom() {
        return records < RECORDS && bytes < Limits.CHUNK_BYTES;
    }

    /** Each thread's runs are in the order of their records. */
    void forEach(BiConsumer<String, Run> action) {
        byThread.forEach((threadId, runs) -> runs.forEach(run -> action.accept(threadId, run)));
    }
}
