package dev.turnlog.read.format;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The times from one, and before another. A null end is open. */
public record TimeWindow(@Nullable Instant from, @Nullable Instant to) {
    public TimeWindow {
        if (from != null && to != null && to.isBefore(from)) {
            throw new IllegalArgumentException("the window ends at " + to + ", before it starts at " + from);
        }
    }
}
