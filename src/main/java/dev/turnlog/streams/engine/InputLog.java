package dev.turnlog.streams.engine;

import dev.turnlog.records.Topic;
import java.util.List;
import java.util.OptionalLong;

/** One partition of the input topics, read again from any offset. Neither call waits long, also during an outage. */
public interface InputLog {
    /** Some records, or none if the broker is slow, and the offset to go on from. */
    record Batch(List<InputRecord> records, long next) {}

    Batch read(Topic topic, long from);

    /** Where the topic ends now. It is empty if the broker does not answer. */
    OptionalLong end(Topic topic);
}
