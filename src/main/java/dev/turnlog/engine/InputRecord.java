package dev.turnlog.engine;

import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Topic;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A record of an input topic, before it is decoded. */
public record InputRecord(
        Topic topic,
        int partition,
        long offset,
        long timestamp,
        @Nullable String key,
        ByteBuffer value) {
    /** The dead letter that names this record. A thread's own letters hold no bytes, since its input keeps them. */
    DeadLetter letter(String topicName, @Nullable String threadId, String cause) {
        return new DeadLetter(
                threadId,
                null,
                "",
                "topic " + topicName + ", partition " + partition,
                offset,
                value.remaining(),
                cause,
                threadId == null && value.remaining() <= DeadLetter.KEPT_BYTES ? value : null);
    }
}
