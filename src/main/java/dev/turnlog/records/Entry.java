package dev.turnlog.records;

/** What stands at one position of a thread. */
public sealed interface Entry permits Message, Note {
    String id();

    long position();

    Page body();
}
