package dev.turnlog.model;

/**
 * The state of an assistant message. It is {@code FAILED} if its turn ended in an error, and {@code ABANDONED} if a
 * later turn began before its own had ended.
 */
public enum MessageStatus {
    RUNNING,
    COMPLETED,
    INTERRUPTED,
    FAILED,
    ABANDONED
}
