package dev.turnlog.streams.engine;

import dev.turnlog.records.RolloutRange;
import dev.turnlog.streams.engine.StoreTables.Span;
import java.util.Optional;

/** One generation's early ranges, in the store. */
record ParkedRanges(ThreadUpdate thread, String generation) implements RangeIntake.Parking {
    @Override
    public boolean park(RolloutRange range) {
        boolean isNew = thread.getEncoded(StoreTables.PARKED, key(range)) == null;
        if (isNew) {
            thread.put(StoreTables.PARKED, key(range), range);
        }
        return isNew;
    }

    @Override
    public Optional<RolloutRange> unpark(long offset) {
        Optional<RolloutRange> first = thread.first(
                StoreTables.PARKED, new Span(generation, 0, 0, false), new Span(generation, offset + 1, 0, false));
        first.ifPresent(range -> thread.delete(StoreTables.PARKED, key(range)));
        return first;
    }

    private Span key(RolloutRange range) {
        return new Span(generation, range.offset(), range.end(), range.atEnd());
    }
}
