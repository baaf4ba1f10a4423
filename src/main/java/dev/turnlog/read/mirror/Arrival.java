package dev.turnlog.read.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.records.Entry;
import dev.turnlog.records.Message;
import dev.turnlog.records.Payload;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Hashes;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the mirror learns from a record that has just come.
 *
 * @param soonReplaced whether the thread's next line will likely replace it, so that compressing it is not worth the time
 */
record Arrival(LogEntry entry, boolean soonReplaced) {
    static Arrival of(Topic topic, String suffix, long offset, byte @Nullable [] value) {
        String key = LogEntry.key(topic, suffix);
        try {
            if (value == null || !topic.isSummed()) {
                return new Arrival(unplaced(topic, key, offset, value, List.of()), topic == Topic.THREADS);
            }
            if (suffix.isEmpty()) {
                List<String> needs = lastChunks(ContentResolver.payloads(Codec.decode(value, ThreadHead.class)));
                return new Arrival(unplaced(topic, key, offset, value, needs), true);
            }
            return placed(topic, key, offset, value);
        } catch (Codec.UnknownSchema newer) {
            return new Arrival(unplaced(topic, key, offset, value, List.of(LogEntry.UNKNOWN_SCHEMA)), false);
        }
    }

    /** A record that has no place among the messages, and no part in the head's sums. */
    private static LogEntry unplaced(
            Topic topic, String key, long offset, byte @Nullable [] value, List<String> needs) {
        int length = value == null ? -1 : value.length;
        return new LogEntry(topic, key, offset, length, Math.max(0, length), 0, Source.NATIVE, 0, 0, needs, 0);
    }

    private static Arrival placed(Topic topic, String key, long offset, byte[] value) {
        Entry entry = Codec.decode(value, Entry.class);
        Source source = entry instanceof Message message ? message.source() : Source.NATIVE;
        long nativePosition = source == Source.SNAPSHOT
                ? requireNonNullElse(((Message) entry).nativePosition(), -1L)
                : entry.position();
        return new Arrival(
                new LogEntry(
                        topic,
                        key,
                        offset,
                        value.length,
                        value.length,
                        Hashes.crc32c(value),
                        source,
                        entry.position(),
                        nativePosition,
                        lastChunks(ContentResolver.payloads(entry)),
                        0),
                entry instanceof Message message && message.status() == MessageStatus.RUNNING);
    }

    /**
     * Returns the key of each blob's last chunk. Content is written in order, and before any page that refers to it, so
     * once the last chunks have arrived, everything else has too.
     */
    private static List<String> lastChunks(Stream<@Nullable Payload> payloads) {
        return payloads.filter(Payload.Blob.class::isInstance)
                .map(Payload.Blob.class::cast)
                .filter(blob -> blob.size() > 0)
                .map(blob -> LogEntry.contentKey(blob.sha256(), blob.chunks() - 1))
                .collect(Collectors.toUnmodifiableList());
    }
}
