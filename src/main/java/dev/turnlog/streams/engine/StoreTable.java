package dev.turnlog.streams.engine;

import java.util.function.Function;

/** One family of rows in the store. {@link StoreTables} declares them all. */
final class StoreTable<K, V> {
    final String name;
    final Function<K, String> keys;
    final Class<V> type;

    /**
     * Declares a table.
     *
     * @param name what its keys open with, after the thread's id and a slash
     * @param keys writes the rest of a key, so that keys sort as text in the order in which they are scanned
     */
    StoreTable(String name, Function<K, String> keys, Class<V> type) {
        this.name = name;
        this.keys = keys;
        this.type = type;
    }
}
