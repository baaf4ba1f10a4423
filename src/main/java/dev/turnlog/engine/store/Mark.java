package dev.turnlog.engine.store;

/** A store value that is one number: the position of a message or a turn, the size of a blob, or a time. */
public record Mark(long value) {}
