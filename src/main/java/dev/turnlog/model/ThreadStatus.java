package dev.turnlog.model;

/** The state of a thread after its latest event. A new turn makes it {@code RUNNING} again, even from a final state. */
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
