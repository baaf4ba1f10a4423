package dev.turnlog.client;

import dev.turnlog.model.Failure;
import dev.turnlog.rules.rollout.Lines;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Bytes of rollouts, somewhere. All that the back ends have in common is in {@link QueuedStore}. */
interface Backend extends Closeable {
    /** Appends durably, unless a later journal of the same thread has been opened. */
    interface Journal {
        void append(byte[] lines) throws IOException;
    }

    Journal create(String threadId, String fileName) throws IOException;

    Journal resume(String threadId) throws IOException;

    /** Hands over the thread's bytes, with those that it inherits, and returns its name. */
    @Nullable
    String read(String threadId, Lines.Visitor lines) throws IOException;

    void rename(String threadId, String name) throws IOException;

    @Override
    default void close() {}

    static Failure unknown(String threadId) {
        return new Failure("the store has no thread " + threadId);
    }

    static Failure exists(String threadId) {
        return new Failure("thread " + threadId + " exists already; resume it");
    }
}
