package dev.turnlog.engine;

/** A stored number. */
record Mark(long value) {}
