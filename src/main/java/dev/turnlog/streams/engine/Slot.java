package dev.turnlog.streams.engine;

import dev.turnlog.records.Keys;
import dev.turnlog.records.Outline;
import org.jspecify.annotations.Nullable;

/** The index row of a message or a note. The merge reads these and never the messages. */
record Slot(
        long position, String id, long version, @Nullable Outline outline) {
    String keySuffix() {
        return Keys.suffix(id, outline == null);
    }
}
