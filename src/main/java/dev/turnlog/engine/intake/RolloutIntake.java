package dev.turnlog.engine.intake;

import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.store.StoreTables.Span;
import dev.turnlog.engine.thread.EngineOutput.Fate;
import dev.turnlog.engine.thread.OpenGeneration;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import java.util.Optional;

/** Adds a range's lines to its generation of the thread, and gives the shipper its receipt. */
public final class RolloutIntake {
    private RolloutIntake() {}

    /** Returns whether the generation now stands at the end of its file. */
    public static boolean accept(OpenThread thread, RolloutRange range, ReplyPattern replies) {
        OpenGeneration generation = thread.generationOf(range);
        var closures = new Closures(thread, replies);
        closures.lift(generation);
        var lines = new LineSplitter(thread, generation, generation.change(replies));
        // The shipper of a stopped thread still needs its receipts. Without them it would hold back the other threads
        // of its host.
        boolean stopped = thread.state.isStopped();
        RangeIntake.Receiver receiver =
                stopped ? (bytes, from, to, offset, checksum) -> thread.count(Fate.HELD, to - from) : lines;
        boolean atEnd = new RangeIntake(
                        generation.state.accepted, receiver, new ParkedRanges(thread, generation.id), thread::count)
                .accept(range);
        if (atEnd && !stopped) {
            lines.endOfFile();
        }
        closures.closeIfDue(generation);
        thread.send(Topic.RECEIPTS, thread.id + "/" + generation.id, generation.state.receipt(thread.id));
        return atEnd;
    }

    /** One generation's early ranges, in the store. */
    private record ParkedRanges(OpenThread thread, String generation) implements RangeIntake.Parking {
        @Override
        public boolean park(RolloutRange range) {
            boolean isNew = thread.rows.getEncoded(StoreTables.PARKED, key(range)) == null;
            if (isNew) {
                thread.rows.put(StoreTables.PARKED, key(range), range);
            }
            return isNew;
        }

        @Override
        public Optional<RolloutRange> unpark(long offset) {
            Optional<RolloutRange> first = thread.rows.first(
                    StoreTables.PARKED, new Span(generation, 0, 0, false), new Span(generation, offset + 1, 0, false));
            first.ifPresent(range -> thread.rows.put(StoreTables.PARKED, key(range), null));
            return first;
        }

        private Span key(RolloutRange range) {
            return new Span(generation, range.offset(), range.end(), range.atEnd());
        }
    }
}
