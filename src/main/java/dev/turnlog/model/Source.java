package dev.turnlog.model;

/** Where a message of the canonical history comes from. The constants are in history order. */
public enum Source {
    NATIVE,
    SNAPSHOT,
    LIVE
}
