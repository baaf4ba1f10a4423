package dev.turnlog.streams.topology;

import dev.turnlog.streams.engine.ByteStore;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A task's state store as the engine sees it. */
record TaskStore(KeyValueStore<String, byte[]> store) implements ByteStore {
    @Override
    public byte @Nullable [] get(String key) {
        return store.get(key);
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
        Sinks.requireFits(value);
        store.put(key, value);
    }

    @Override
    public void scan(String from, String to, Visitor visitor) {
        try (KeyValueIterator<String, byte[]> rows = store.range(from, to)) {
            for (boolean more = true; more && rows.hasNext(); ) {
                KeyValue<String, byte[]> row = rows.next();
                more = visitor.visit(row.key, row.value);
            }
        }
    }
}
