package dev.turnlog.engine;

import dev.turnlog.records.Topic;

/** What the engine is told about the Streams task that it runs in. */
public interface TaskContext {
    int partition();

    /** Whether a thread's records belong on this task's partition. */
    boolean owns(String threadId);

    String nameOf(Topic topic);

    /** The broker's time for the record that is being taken, in milliseconds. */
    long time();

    /** Whether the task has been taking records for so long that it must let its transaction commit. */
    boolean isOverdue();

    Attempts attempts();

    /** Rethrows a fault of the store or the broker, which is no thread's fault, and logs any other. */
    void rethrowOrLog(String threadId, Throwable fault);
}
