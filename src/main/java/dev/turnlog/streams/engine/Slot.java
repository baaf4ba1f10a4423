package dev.turnlog.streams.engine;

import dev.turnlog.records.Keys;
import dev.turnlog.records.Outline;
import java.util.AbstractList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A small row that stands for a message or a note. The merge reads these, so it never loads the messages themselves.
 */
record Slot(
        long position, String id, long version, @Nullable Outline outline) {
    /** A view of the outlines of messages. */
    static List<Outline> outlines(List<Slot> messages) {
        return new AbstractList<>() {
            @Override
            public Outline get(int index) {
                return Objects.requireNonNull(messages.get(index).outline());
            }

            @Override
            public int size() {
                return messages.size();
            }
        };
    }

    String keySuffix() {
        return Keys.suffix(id, outline == null);
    }
}
