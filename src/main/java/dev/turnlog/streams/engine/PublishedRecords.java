package dev.turnlog.streams.engine;

import dev.turnlog.model.Source;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a thread's messages and notes where they differ from what was sent before, and keeps the head's sums. */
final class PublishedRecords {
    private final ThreadUpdate thread;
    private final Topic topic;
    private final StoreTable<String, Published> table;
    private final LongConsumer addToSum;

    private PublishedRecords(
            ThreadUpdate thread, Topic topic, StoreTable<String, Published> table, LongConsumer addToSum) {
        this.thread = thread;
        this.topic = topic;
        this.table = table;
        this.addToSum = addToSum;
    }

    static PublishedRecords history(ThreadUpdate thread) {
        return new PublishedRecords(
                thread, Topic.HISTORY, StoreTables.IN_HISTORY, more -> thread.state.historySum += more);
    }

    static PublishedRecords setAside(ThreadUpdate thread) {
        return new PublishedRecords(
                thread, Topic.SET_ASIDE, StoreTables.IN_SET_ASIDE, more -> thread.state.setAsideSum += more);
    }

    /** What the topic holds under the key that is the thread's id and this suffix. */
    @Nullable
    Published get(String suffix) {
        return thread.get(table, suffix);
    }

    /** All that the topic holds for the thread, by key suffix. */
    Map<String, Published> all() {
        var all = new HashMap<String, Published>();
        // Both separators of a suffix sort before a digit.
        thread.scan(table, "", "0", (suffix, published) -> all.put(suffix, published) == null);
        return all;
    }

    /** The record is asked for only if it has to be sent. */
    void publish(String suffix, @Nullable Published before, long version, Source source, Supplier<byte[]> record) {
        if (before != null && before.version() == version && before.source() == source) {
            return;
        }
        byte[] encoded = record.get();
        var after = new Published(version, source, Hashes.crc32c(encoded));
        thread.put(table, suffix, after);
        thread.output.send(topic, thread.id + suffix, encoded);
        addToSum.accept(after.checksum() - (before == null ? 0 : before.checksum()));
    }

    void retract(String suffix, @Nullable Published before) {
        if (before != null) {
            thread.delete(table, suffix);
            thread.output.send(topic, thread.id + suffix, null);
            addToSum.accept(-before.checksum());
        }
    }
}
