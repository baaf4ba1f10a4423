package dev.turnlog.transcript;

import java.util.List;

/** Bounds the lists in a reader's state, which is stored and so must not grow with its thread. */
public final class Latest {
    private Latest() {}

    /** Appends an item, and drops the oldest ones past the limit. */
    public static <T> void add(List<T> latest, T item, int limit) {
        latest.add(item);
        while (latest.size() > limit) {
            latest.remove(0);
        }
    }
}
