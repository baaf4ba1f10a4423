package dev.turnlog.client;

import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import java.nio.file.Path;
import java.util.List;

/**
 * Where an agent writes its threads. It follows Codex's interface of the same name, and is safe to share. A method throws
 * {@link Failure} for a thread that is unknown, not open for writing or fenced, and when storage fails.
 */
public interface ThreadStore extends AutoCloseable {
    /** Writes straight to the input topic, with no file. Missing topics are created. */
    static ThreadStore kafka(Connection connection) {
        return new QueuedStore(new KafkaBackend(connection));
    }

    /** Writes rollout files that Codex can resume. */
    static ThreadStore files(Path codexHome) {
        return new QueuedStore(new FileBackend(codexHome));
    }

    /** Keeps threads on the heap, for tests. */
    static ThreadStore memory() {
        return new QueuedStore(new MemoryBackend());
    }

    /** Opens a writer for a new thread. Nothing is stored until it is first persisted or flushed. */
    Writer createThread(NewThread thread);

    /** Opens a writer for a stored thread, and fences any former turnlog writer of it, here or elsewhere. */
    Writer resumeThread(String threadId);

    /** Queues items. A persisted thread writes its queue at 1 MB; any other refuses items past 64 MB. */
    void appendItems(Writer writer, List<RolloutItem> items);

    /** Stores the thread, even if it has no items yet, with all that is queued. */
    void persistThread(Writer writer);

    /** Returns once the queued items are durable. A new thread without items stays unstored. */
    void flushThread(Writer writer);

    /** Flushes, records the shutdown, and closes the writer. */
    void shutdownThread(Writer writer);

    /** Closes the writer, and drops what is queued without writing it. */
    void discardThread(Writer writer);

    /** The durable items in order, with the headers and what the thread inherits. */
    List<RolloutItem> loadHistory(String threadId);

    StoredThread readThread(String threadId);

    /** Persists the thread with the update. */
    StoredThread updateThreadMetadata(Writer writer, ThreadMetadata update);

    /** Flushes the writers that are still open. */
    @Override
    void close();

    /** The right to write one thread, which a later resume takes away. */
    interface Writer {
        String threadId();
    }

    /** Another writer has resumed the thread. All that was reported durable before is kept. */
    final class Fenced extends Failure {
        private static final long serialVersionUID = 1;

        Fenced(String threadId) {
            super("another writer has resumed thread " + threadId);
        }
    }
}
