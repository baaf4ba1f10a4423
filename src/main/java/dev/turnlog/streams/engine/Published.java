package dev.turnlog.streams.engine;

import dev.turnlog.model.Source;
import org.jspecify.annotations.Nullable;

/** What an output topic holds under one key, so that only differences are sent. */
record Published(
        long version,
        Source source,
        long checksum,
        @Nullable String nativeId) {}
