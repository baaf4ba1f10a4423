package dev.turnlog.streams.engine;

import dev.turnlog.records.Topic;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One partition of the input topics, read again from any offset. Neither call waits long, also during an outage. */
public interface InputLog {
    /** The next record, which is null for a tombstone or if the broker is slow, and the offset to go on from. */
    record Read(@Nullable InputRecord record, long next) {}

    Read read(Topic topic, long from);

    /** Where the topic ends now. It is empty if the broker does not answer. */
    OptionalLong end(Topic topic);
}
