package dev.turnlog.model;

/** How an assistant message stands. */
public enum MessageStatus {
    RUNNING,
    COMPLETED,
    INTERRUPTED,
    FAILED,
    ABANDONED
}
