package dev.turnlog.engine.thread;

import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import org.jspecify.annotations.Nullable;

/** Where the engine's output goes. */
public interface EngineOutput {
    /** A null value is a tombstone. */
    void send(Topic topic, String key, byte @Nullable [] value);

    /** The same with a header, which is how something new travels in a topic whose records are frozen. */
    default void send(Topic topic, String key, byte @Nullable [] value, TextHeader label) {
        send(topic, key, value);
    }

    /** Accounts for input. Every byte of a range, once its line is whole, has exactly one fate. */
    default void count(Fate fate, long bytes) {}

    enum Fate {
        /** A line that a rule has used. */
        USED,
        /** A blank line, or one of a type that holds nothing for a history. */
        SKIPPED,
        UNKNOWN_TYPE,
        /** A line or record that went to the dead letters. */
        UNREADABLE,
        /** Bytes that had arrived before, or a snapshot that is not the newest. */
        DUPLICATE,
        /** A range that does not continue its generation. Its shipper sends the file again as a copy of its own. */
        CONFLICT,
        /** A range from a writer that another has taken over from. */
        FENCED,
        /** Input of a thread that is held back or quarantined. Its next rebuild reads it. */
        HELD,
        /** Input of a thread that is erased. */
        ERASED
    }
}
