package dev.turnlog.streams.engine;

import dev.turnlog.model.Source;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Hashes;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a thread's messages and notes where they differ from what was sent before, and keeps the head's sums. */
final class PublishedRecords {
    private final ThreadUpdate thread;

    PublishedRecords(ThreadUpdate thread) {
        this.thread = thread;
    }

    @Nullable
    Published published(Topic topic, String suffix) {
        return thread.get(key(topic, suffix), Published.class);
    }

    /** All that a topic holds for the thread, by key suffix. */
    Map<String, Published> published(Topic topic) {
        var all = new HashMap<String, Published>();
        String prefix = key(topic, "");
        // Both separators of a suffix sort before a digit.
        thread.scan(prefix, prefix + "0", (key, value) -> {
            all.put(key.substring(prefix.length()), Codec.decode(value, Published.class));
            return true;
        });
        return all;
    }

    void publish(
            Topic topic,
            String suffix,
            @Nullable Published before,
            long version,
            Source source,
            Supplier<byte[]> record) {
        if (before != null && before.version() == version && before.source() == source) {
            return;
        }
        byte[] encoded = record.get();
        var after = new Published(version, source, Hashes.crc32c(encoded));
        thread.put(key(topic, suffix), after);
        thread.output.send(topic, thread.id + suffix, encoded);
        add(topic, after.checksum() - (before == null ? 0 : before.checksum()));
    }

    void retract(Topic topic, String suffix, @Nullable Published before) {
        if (before != null) {
            thread.put(key(topic, suffix), null);
            thread.send(topic, suffix, null);
            add(topic, -before.checksum());
        }
    }

    private void add(Topic topic, long difference) {
        if (topic == Topic.HISTORY) {
            thread.state.historySum += difference;
        } else {
            thread.state.setAsideSum += difference;
        }
    }

    private static String key(Topic topic, String suffix) {
        return (topic == Topic.HISTORY ? "history" : "set-aside") + suffix;
    }
}
