package dev.turnlog.rules.merge;

/** A snapshot message and the native one that it stands for, by their indexes. */
record Match(int saved, int nativeIndex) {}
