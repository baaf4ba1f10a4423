package dev.turnlog.model;

/** How a tool call went. */
public enum CallStatus {
    RUNNING,
    OK,
    FAILED,
    /** The user refused it. */
    DECLINED,
    /** Its turn ended before its result came. */
    UNKNOWN
}
