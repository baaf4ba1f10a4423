package dev.turnlog.engine.intake;

import dev.turnlog.engine.store.AcceptedBytes;
import dev.turnlog.engine.thread.EngineOutput.Fate;
import dev.turnlog.records.RolloutRange;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Accepts exactly the next bytes of a generation, however its ranges were cut, repeated or ordered. */
public final class RangeIntake {
    private final AcceptedBytes state;
    private final Receiver receiver;
    private final Parking parking;
    private final ObjLongConsumer<Fate> dropped;

    /** Gets each byte of the generation once, in order. */
    public interface Receiver {
        /** Takes the bytes between two indexes. The generation's offset and checksum are those before them. */
        void append(byte[] bytes, int from, int to, long offset, long checksum);
    }

    /** Keeps the ranges that arrived before the bytes that precede them. */
    public interface Parking {
        /** Returns false if it holds the same range already. */
        boolean park(RolloutRange range);

        /** Takes out the range that starts first, if it starts at or before this offset. */
        Optional<RolloutRange> unpark(long offset);
    }

    public RangeIntake(AcceptedBytes state, Receiver receiver, Parking parking, ObjLongConsumer<Fate> dropped) {
        this.state = state;
        this.receiver = receiver;
        this.parking = parking;
        this.dropped = dropped;
    }

    /** Returns whether the generation now stands at the end of its file. */
    public boolean accept(RolloutRange range) {
        if (range.writerEpoch() < state.writerEpoch) {
            dropped.accept(Fate.FENCED, range.bytes().remaining());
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
        state.reachedEnd |= state.atEnd;
        return state.atEnd;
    }

    private void take(RolloutRange range) {
        ByteBuffer bytes = range.bytes();
        if (range.end() < state.offset) {
            dropped.accept(Fate.DUPLICATE, bytes.remaining());
            return;
        }
        OptionalLong checksum = range.checksumIfContinues(state.offset, state.checksum);
        if (checksum.isEmpty()) {
            dropped.accept(Fate.CONFLICT, bytes.remaining());
            state.stalls++;
            return;
        }
        int start = bytes.arrayOffset() + bytes.position();
        int overlap = (int) (state.offset - range.offset());
        if (overlap > 0) {
            dropped.accept(Fate.DUPLICATE, overlap);
        }
        state.seenAs(range.file());
        if (range.file().sighting().host().equals(range.generation().owner())) {
            state.firstModified = state.modified == 0 ? range.file().modified() : state.firstModified;
            state.modified = Math.max(state.modified, range.file().modified());
        }
        state.atEnd = range.atEnd() || (state.atEnd && overlap == bytes.remaining());
        receiver.append(bytes.array(), start + overlap, start + bytes.remaining(), state.offset, state.checksum);
        state.offset = range.end();
        state.checksum = checksum.getAsLong();
    }

    /** Keeps a range that came early. The count of stalls tells its shipper to send the gap. */
    private void park(RolloutRange range) {
        if (parking.park(range)) {
            state.parked++;
        } else {
            dropped.accept(Fate.DUPLICATE, range.bytes().remaining());
        }
        state.stalls++;
    }

    private @Nullable RolloutRange unpark() {
        RolloutRange range =
                state.parked == 0 ? null : parking.unpark(state.offset).orElse(null);
        state.parked -= range == null ? 0 : 1;
        return range;
    }
}
