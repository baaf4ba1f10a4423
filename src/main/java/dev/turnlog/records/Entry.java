package dev.turnlog.records;

/** A message or a note. Each has a position, which orders it within its thread. */
public sealed interface Entry permits Message, Note {
    String id();

    long position();

    Page body();
}
