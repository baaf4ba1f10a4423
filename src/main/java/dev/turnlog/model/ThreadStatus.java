package dev.turnlog.model;

/** How a thread stands. A new turn reopens any status, final or not. */
public enum ThreadStatus {
    PENDING_INIT,
    RUNNING,
    COMPLETED,
    ERRORED,
    INTERRUPTED,
    SHUTDOWN;

    public boolean isFinal() {
        return this == COMPLETED || this == ERRORED || this == SHUTDOWN;
    }
}
