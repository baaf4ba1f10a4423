package dev.turnlog.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Failure;
import dev.turnlog.support.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.io.function.IORunnable;
import org.apache.commons.io.function.IOSupplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The {@link ThreadStore} over any {@link Backend}. It queues items, and creates a thread only at its first write. */
final class QueuedStore implements ThreadStore {
    private static final int WRITE_AT_BYTES = 1 << 20;
    private static final int QUEUE_BYTES = 64 << 20;
    private static final DateTimeFormatter FILE_TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH-mm-ss").withZone(ZoneId.systemDefault());

    private final Backend backend;
    private final Set<Pending> open = ConcurrentHashMap.newKeySet();

    private static final class Pending implements Writer {
        final String threadId;
        final ObjectNode header;
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        Backend.@Nullable Journal journal;
        long ordinal = -1;
        boolean hasItems;

        @Nullable
        Failure closed;

        Pending(String threadId, ObjectNode header) {
            this.threadId = threadId;
            this.header = header;
        }

        @Override
        public String threadId() {
            return threadId;
        }

        void add(RolloutItem item) {
            ordinal += ordinal < 0 ? 0 : 1;
            lines.writeBytes(item.line(ordinal));
        }
    }

    QueuedStore(Backend backend) {
        this.backend = backend;
    }

    @Override
    public Writer createThread(NewThread thread) {
        var queue = new Pending(
                thread.threadId(),
                Json.object()
                        .put("id", thread.threadId())
                        .put(
                                "timestamp",
                                Instant.ofEpochMilli(System.currentTimeMillis()).toString())
                        .put("cwd", thread.cwd())
                        .put("originator", thread.originator())
                        .put("cli_version", "0.0.0")
                        .put("model_provider", thread.modelProvider()));
        queue.add(new RolloutItem(RolloutItem.HEADER, Json.text(queue.header)));
        open.add(queue);
        return queue;
    }

    @Override
    public Writer resumeThread(String threadId) {
        var stored = new StoredLines(threadId, item -> {});
        Backend.Journal journal = storage(() -> backend.resume(threadId));
        runOnStorage(() -> backend.read(threadId, stored));
        var queue = new Pending(threadId, stored.header);
        queue.journal = journal;
        queue.ordinal = stored.ordinal;
        if (!stored.endsInFeed) {
            // A crash cut the last line short. End it, so that the next line is not joined to it and lost too.
            queue.lines.write('\n');
        }
        open.add(queue);
        return queue;
    }

    @Override
    public void appendItems(Writer writer, List<RolloutItem> items) {
        with(writer, queue -> {
            if (queue.journal == null
                    && queue.lines.size()
                                    + items.stream()
                                            .mapToLong(item -> item.payload().length())
                                            .sum()
                            > QUEUE_BYTES) {
                throw new Failure("thread " + queue.threadId + " has 64 MB queued; persist it first");
            }
            for (RolloutItem item : items) {
                queue.add(item);
                queue.hasItems = true;
                if (queue.journal != null && queue.lines.size() >= WRITE_AT_BYTES) {
                    write(queue);
                }
            }
        });
    }

    @Override
    public void persistThread(Writer writer) {
        with(writer, this::write);
    }

    @Override
    public void flushThread(Writer writer) {
        with(writer, queue -> {
            if (queue.journal != null || queue.hasItems) {
                write(queue);
            }
        });
    }

    @Override
    public void shutdownThread(Writer writer) {
        with(writer, queue -> {
            if (queue.journal != null || queue.hasItems) {
                queue.add(RolloutItem.event("shutdown_complete", Json.object()));
                write(queue);
            }
            discardThread(queue);
        });
    }

    @Override
    public void discardThread(Writer writer) {
        end((Pending) writer, new Failure("the writer of thread " + writer.threadId() + " is closed"));
    }

    private void end(Pending queue, Failure cause) {
        synchronized (queue) {
            queue.closed = requireNonNullElse(queue.closed, cause);
            queue.lines = new ByteArrayOutputStream();
            open.remove(queue);
        }
    }

    @Override
    public List<RolloutItem> loadHistory(String threadId) {
        var items = new ArrayList<RolloutItem>();
        runOnStorage(() -> backend.read(threadId, new StoredLines(threadId, items::add)));
        return List.copyOf(items);
    }

    @Override
    public StoredThread readThread(String threadId) {
        var stored = new StoredLines(threadId, item -> {});
        return storage(() -> stored.thread(backend.read(threadId, stored)));
    }

    @Override
    public StoredThread updateThreadMetadata(Writer writer, ThreadMetadata update) {
        with(writer, queue -> {
            ObjectNode git = update.git("commit_hash", "repository_url");
            if (!git.isEmpty()) {
                // Record the git details as Codex does in a legacy-format file, by repeating the header with them.
                queue.add(new RolloutItem(
                        RolloutItem.HEADER, Json.text(queue.header.deepCopy().set("git", git))));
            }
            write(queue);
            String name = update.name();
            if (name != null) {
                runOnStorage(() -> backend.rename(queue.threadId, name));
            }
        });
        return readThread(writer.threadId());
    }

    /**
     * Writes the queue. After a failure it is unknown how much was stored, so the writer is closed, and the caller must
     * resume the thread.
     */
    private void write(Pending queue) {
        try {
            runOnStorage(() -> {
                if (queue.journal == null) {
                    String created = FILE_TIME.format(
                            Instant.parse(queue.header.path("timestamp").asText()));
                    queue.journal =
                            backend.create(queue.threadId, "rollout-" + created + "-" + queue.threadId + ".jsonl");
                }
                queue.journal.append(queue.lines.toByteArray());
            });
            queue.lines = new ByteArrayOutputStream();
        } catch (Failure e) {
            end(queue, e);
            throw e;
        }
    }

    private static void with(Writer writer, Consumer<Pending> work) {
        Pending queue = (Pending) writer;
        synchronized (queue) {
            if (queue.closed != null) {
                throw queue.closed;
            }
            work.accept(queue);
        }
    }

    static void runOnStorage(IORunnable work) {
        storage(() -> {
            work.run();
            return true;
        });
    }

    private static <T> T storage(IOSupplier<T> work) {
        try {
            return work.get();
        } catch (IOException | KafkaException e) {
            throw new Failure("the thread store failed: " + e, e);
        }
    }

    @Override
    public void close() {
        try (backend) {
            for (Pending queue : List.copyOf(open)) {
                try {
                    if (queue.lines.size() > 0) {
                        flushThread(queue);
                    }
                } catch (Fenced takenOver) {
                    // Another writer has taken over this thread. Go on, since the other threads must still be flushed.
                }
                discardThread(queue);
            }
        }
    }
}
