package dev.turnlog.streams.engine;

import dev.turnlog.model.Source;

/** What an output topic holds under one key, so that only differences are sent. */
record Published(long version, Source source, long checksum) {}
