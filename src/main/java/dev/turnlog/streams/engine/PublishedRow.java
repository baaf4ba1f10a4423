package dev.turnlog.streams.engine;

import org.jspecify.annotations.Nullable;

/**
 * What a table holds under one key, so that only differences are sent.
 *
 * @param owner for a message's row, the key suffix of the history record that it was made from, unless that is the row's own
 */
record PublishedRow(long version, @Nullable String owner) {}
