package dev.turnlog.streams.engine;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message or note that a range has changed: its slot before and after, and its encoding if it is still there. */
final class EntryEdit {
    final @Nullable Slot before;
    final @Nullable Slot after;
    final byte @Nullable [] encoded;

    EntryEdit(@Nullable Slot before, @Nullable Slot after, byte @Nullable [] encoded) {
        this.before = before;
        this.after = after;
        this.encoded = encoded;
    }

    /** Whether the merge could come out differently. */
    boolean reshapes() {
        return !Objects.equals(before == null ? null : before.outline(), after == null ? null : after.outline());
    }
}
