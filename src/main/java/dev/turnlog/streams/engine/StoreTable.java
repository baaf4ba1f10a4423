package dev.turnlog.streams.engine;

import java.util.function.Function;

/**
 * One family of rows in the store. {@link StoreTables} declares them all.
 *
 * @param name what its keys open with, after the thread's id and a slash
 * @param keys writes the rest of a key, so that keys sort as text in the order in which they are scanned
 */
record StoreTable<K, V>(String name, Function<K, String> keys, Class<V> type) {
    String key(K key) {
        return name + keys.apply(key);
    }
}
