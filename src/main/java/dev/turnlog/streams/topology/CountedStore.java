package dev.turnlog.streams.topology;

import dev.turnlog.streams.engine.ByteStore;
import org.jspecify.annotations.Nullable;

/** A store with each read and write counted. */
record CountedStore(ByteStore store, Counters counters) implements ByteStore {
    @Override
    public byte @Nullable [] get(String key) {
        byte[] value = store.get(key);
        counters.storeReads.add(value == null ? 0 : value.length);
        return value;
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
        counters.storeWrites.add(value == null ? 0 : value.length);
        store.put(key, value);
    }

    @Override
    public void scan(String from, String to, Visitor visitor) {
        store.scan(from, to, (key, value) -> {
            counters.storeReads.add(value.length);
            return visitor.visit(key, value);
        });
    }
}
