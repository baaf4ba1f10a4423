package dev.turnlog.streams.topology;

import dev.turnlog.streams.engine.InputLog;

/** A partition's input that has been opened for a rebuild, and must be closed after it. */
public interface ReopenedInput extends InputLog, AutoCloseable {
    @Override
    void close();
}
