package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Label;
import dev.turnlog.rules.table.CallFacts;
import dev.turnlog.streams.engine.StoreTables.At;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/**
 * Compares all of a thread's turns, calls and usage with the tables, and sends the difference. That is due when other files come
 * to count, and never for a snapshot, on which these rows do not depend.
 */
final class FactReconciliation {
    private final Set<String> kept = new HashSet<>();
    private String cursor = "";
    private long nextCall;

    /** Each phase does a bounded piece of work when it is called, and returns whether it is done. */
    List<Predicate<ThreadUpdate>> phases() {
        return List.of(
                this::sendCalls,
                thread -> retractOthers(publisher(thread).calls),
                this::sendUsage,
                thread -> retractOthers(publisher(thread).usage),
                this::sendCurrentTurns,
                this::sendRevertedTurns,
                thread -> retractOthers(publisher(thread).turns));
    }

    private static FactPublisher publisher(ThreadUpdate thread) {
        return new FactPublisher(thread, thread.state.hasOldTurns ? Label.REBUILT : null);
    }

    private boolean sendCalls(ThreadUpdate thread) {
        GenerationState current = thread.current();
        long calls = current == null ? 0 : current.assembly.facts.nextCall;
        long end = Math.min(calls, nextCall + LongWork.PIECE);
        var piece = new ArrayList<CallFacts>();
        if (nextCall < end) {
            String generation = requireNonNull(thread.state.current);
            thread.scan(
                    StoreTables.CALL_FACTS,
                    new At(generation, nextCall),
                    new At(generation, end - 1),
                    (key, call) -> piece.add(call));
        }
        FactPublisher publisher = publisher(thread);
        piece.forEach(call -> kept.add(publisher.sendCall(call)));
        nextCall = end;
        return end == calls;
    }

    private boolean sendUsage(ThreadUpdate thread) {
        FactPublisher publisher = publisher(thread);
        return next(thread, StoreTables.PERIOD_SHARES, "", (key, shares) -> kept.add(publisher.sendUsage(shares)));
    }

    private boolean sendCurrentTurns(ThreadUpdate thread) {
        FactPublisher publisher = publisher(thread);
        return thread.state.current == null
                || next(thread, StoreTables.TURN_FACTS, "/" + thread.state.current, (key, turn) -> {
                    kept.add(Excerpt.clean("/" + turn.key()));
                    publisher.sendTurn(turn.key(), turn);
                });
    }

    private boolean sendRevertedTurns(ThreadUpdate thread) {
        FactPublisher publisher = publisher(thread);
        return thread.state.reverted.isEmpty()
                || next(thread, StoreTables.TURN_SHARES, "", (key, shares) -> {
                    if (kept.add(Excerpt.clean(key))) {
                        publisher.sendTurn(key.substring(1), null);
                    }
                });
    }

    /** Visits the next piece of the rows whose keys open with a prefix and a slash, and returns whether it was the last. */
    private <V> boolean next(
            ThreadUpdate thread, StoreTable<?, V> table, String prefix, BiConsumer<String, V> visitor) {
        var piece = new LinkedHashMap<String, V>();
        thread.scanText(
                table,
                cursor.isEmpty() ? prefix + "/" : cursor,
                prefix + "0",
                (key, value) -> piece.put(key, value) == null && piece.size() < LongWork.PIECE);
        piece.forEach(visitor);
        return advance(piece.keySet());
    }

    private boolean retractOthers(PublishedRows table) {
        List<String> keys = table.keysFrom(cursor.isEmpty() ? "/" : cursor, LongWork.PIECE);
        keys.stream().filter(key -> !kept.contains(key)).forEach(table::retract);
        boolean done = advance(keys);
        if (done) {
            kept.clear();
        }
        return done;
    }

    private boolean advance(Collection<String> visited) {
        visited.forEach(key -> cursor = key + "\0");
        boolean done = visited.size() < LongWork.PIECE;
        cursor = done ? "" : cursor;
        return done;
    }
}
