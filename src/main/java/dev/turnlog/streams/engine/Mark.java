package dev.turnlog.streams.engine;

/** A stored number. */
record Mark(long value) {}
