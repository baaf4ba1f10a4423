package dev.turnlog.streams.engine;

import dev.turnlog.records.Keys;
import dev.turnlog.records.Outline;
import org.jspecify.annotations.Nullable;

/**
 * A small row that stands for a message or a note. The merge reads these, so it never loads the messages themselves.
 */
record Slot(
        long position, String id, long version, @Nullable Outline outline) {
    String keySuffix() {
        return Keys.suffix(id, outline == null);
    }
}
