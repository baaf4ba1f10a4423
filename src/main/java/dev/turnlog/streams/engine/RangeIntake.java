package dev.turnlog.streams.engine;

import dev.turnlog.records.RolloutRange;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.streams.engine.EngineOutput.Fate;
import dev.turnlog.support.Checksum;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** Accepts exactly the next bytes of a generation, however the ranges were cut, repeated or ordered. */
final class RangeIntake {
    private final ThreadUpdate thread;
    private final GenerationState state;
    private final String id;
    private final LineSplitter lines;

    RangeIntake(ThreadUpdate thread, GenerationState state, NativeEntries table, ReplyPattern replies) {
        this.thread = thread;
        this.state = state;
        this.id = state.generation.id();
        this.lines = new LineSplitter(thread, state, new LineApplier(thread, state, table, replies));
    }

    /** Returns whether the generation now stands at the end of its file. */
    boolean accept(RolloutRange range) {
        if (range.writerEpoch() < state.writerEpoch) {
            thread.output.count(Fate.FENCED, range.bytes().remaining());
            return false;
        }
        state.writerEpoch = range.writerEpoch();
        if (range.offset() > state.offset) {
            park(range);
            return false;
        }
        take(range);
        for (RolloutRange next = unpark(); next != null; next = unpark()) {
            take(next);
        }
        if (state.atEnd) {
            state.reachedEnd = true;
            lines.endOfFile();
        }
        return state.atEnd;
    }

    private void take(RolloutRange range) {
        ByteBuffer bytes = range.bytes();
        if (range.end() < state.offset) {
            thread.output.count(Fate.DUPLICATE, bytes.remaining());
            return;
        }
        int start = bytes.arrayOffset() + bytes.position();
        int overlap = (int) (state.offset - range.offset());
        Checksum checksum = range.checksumAt(state.offset, state.checksum);
        if (checksum == null) {
            thread.output.count(Fate.CONFLICT, bytes.remaining());
            state.stalls++;
            return;
        }
        if (overlap > 0) {
            thread.output.count(Fate.DUPLICATE, overlap);
        }
        state.seenAs(range.file());
        state.atEnd = range.atEnd() || (state.atEnd && overlap == bytes.remaining());
        lines.add(bytes.array(), start + overlap, start + bytes.remaining(), checksum);
    }

    /** Keeps a range that came early. The count of stalls tells its shipper to send the gap. */
    private void park(RolloutRange range) {
        String key = ThreadUpdate.key("parked", id, range.offset()) + "/" + range.end() + (range.atEnd() ? "/end" : "");
        if (thread.bytes(key) == null) {
            thread.put(key, range);
            state.parked++;
        } else {
            thread.output.count(Fate.DUPLICATE, range.bytes().remaining());
        }
        state.stalls++;
    }

    private @Nullable RolloutRange unpark() {
        var first = new ArrayList<String>();
        if (state.parked > 0) {
            thread.scan(
                    ThreadUpdate.key("parked", id, 0),
                    ThreadUpdate.key("parked", id, state.offset + 1),
                    (key, value) -> !first.add(key));
        }
        if (first.isEmpty()) {
            return null;
        }
        RolloutRange range = thread.get(first.get(0), RolloutRange.class);
        thread.put(first.get(0), null);
        state.parked--;
        return range;
    }
}
