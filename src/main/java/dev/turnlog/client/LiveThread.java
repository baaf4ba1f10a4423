package dev.turnlog.client;

import java.util.List;

/**
 * A handle through which an agent writes one thread. Each call is passed to a {@link ThreadStore}, which documents it.
 */
public final class LiveThread {
    private final ThreadStore store;
    private final ThreadStore.Writer writer;

    private LiveThread(ThreadStore store, ThreadStore.Writer writer) {
        this.store = store;
        this.writer = writer;
    }

    public static LiveThread create(ThreadStore store, NewThread thread) {
        return new LiveThread(store, store.createThread(thread));
    }

    public static LiveThread resume(ThreadStore store, String threadId) {
        return new LiveThread(store, store.resumeThread(threadId));
    }

    public String threadId() {
        return writer.threadId();
    }

    public void appendItems(List<RolloutItem> items) {
        store.appendItems(writer, items);
    }

    public void persist() {
        store.persistThread(writer);
    }

    public void flush() {
        store.flushThread(writer);
    }

    public void shutdown() {
        store.shutdownThread(writer);
    }

    public void discard() {
        store.discardThread(writer);
    }

    public List<RolloutItem> loadHistory() {
        return store.loadHistory(threadId());
    }

    public StoredThread readThread() {
        return store.readThread(threadId());
    }

    public StoredThread updateThreadMetadata(ThreadMetadata update) {
        return store.updateThreadMetadata(writer, update);
    }

    /** Returns a guard for try-with-resources, so that a failure while setting up an agent leaves no writer open. */
    public InitGuard guard() {
        return new InitGuard(this);
    }

    /** Discards the thread's writer on close, unless {@link #commit} was called. */
    public static final class InitGuard implements AutoCloseable {
        private final LiveThread thread;
        private boolean committed;

        private InitGuard(LiveThread thread) {
            this.thread = thread;
        }

        public LiveThread thread() {
            return thread;
        }

        public LiveThread commit() {
            committed = true;
            return thread;
        }

        @Override
        public void close() {
            if (!committed) {
                thread.discard();
            }
        }
    }
}
