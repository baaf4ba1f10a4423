package dev.turnlog.streams.engine;

/** A store value that is one number: the position of a message or a turn, or the size of a blob. */
record Mark(long value) {}
