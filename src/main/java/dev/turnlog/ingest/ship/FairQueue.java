package dev.turnlog.ingest.ship;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A queue whose first member is the one that has not been served for longest, so one that seldom comes waits for no busy one. */
final class FairQueue<T> {
    private final Map<T, Long> lastTurns = new HashMap<>();
    private final NavigableMap<Long, T> waiting = new TreeMap<>();
    private long turns;

    void add(T member) {
        waiting.put(lastTurns.computeIfAbsent(member, neverServed -> Long.MIN_VALUE + ++turns), member);
    }

    void remove(T member) {
        Long turn = lastTurns.remove(member);
        if (turn != null) {
            waiting.remove(turn);
        }
    }

    /** Serves up to that many of those that are ready. */
    List<T> take(int most, Predicate<T> isReady) {
        List<T> taken = waiting.values().stream().filter(isReady).limit(most).toList();
        for (T member : taken) {
            remove(member);
            lastTurns.put(member, ++turns);
        }
        return taken;
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }
}
