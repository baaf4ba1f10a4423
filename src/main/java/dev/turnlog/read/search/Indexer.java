package dev.turnlog.read.search;

import static java.util.Objects.requireNonNull;

import dev.turnlog.client.Change;
import dev.turnlog.client.Follower;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Source;
import dev.turnlog.model.View;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Indexes text on a thread of its own, so that a large backlog holds up no live change. It queues only ids, and reads
 * each message as it is when its turn comes.
 */
public final class Indexer {
    /** Past this many changed messages, a thread is indexed afresh, so the queue holds little for each. */
    private static final int QUEUED_IDS = 200;

    private final Follower follower;
    private final TextIndex index;
    private final Map<String, Work> queue = new LinkedHashMap<>();
    private boolean mustClear;
    private boolean mustPurge;
    private boolean busy;

    private static final class Work {
        final Set<String> ids = new HashSet<>();
        boolean whole;
    }

    public Indexer(Follower follower, TextIndex index) {
        this.follower = follower;
        this.index = index;
    }

    public synchronized void accept(Change change) {
        if (change instanceof Change.Updated updated) {
            Work work = queue.computeIfAbsent(updated.conversation().thread().threadId(), id -> new Work());
            Stream.of(updated.canonical(), updated.nativeView()).forEach(delta -> {
                work.ids.addAll(delta.changed());
                work.ids.addAll(delta.removed());
            });
            work.whole |= work.ids.size() > QUEUED_IDS;
            if (work.whole) {
                work.ids.clear();
            }
        } else if (change instanceof Change.Removed removed) {
            queue.computeIfAbsent(removed.threadId(), id -> new Work()).whole = true;
        } else {
            queue.clear();
            mustClear = true;
        }
        notifyAll();
    }

    /** Has the index's files rid of all deleted text, once the queue is worked off. */
    synchronized void purge() {
        mustPurge = true;
        notifyAll();
    }

    private synchronized boolean takePurge() {
        boolean due = mustPurge && queue.isEmpty();
        mustPurge &= !due;
        busy |= due;
        return due;
    }

    public synchronized boolean isIdle() {
        return queue.isEmpty() && !busy && !mustClear && !mustPurge;
    }

    /** Indexes one thread's changes, waiting that long for some. */
    public void step(Duration wait) throws IOException, InterruptedException {
        Map.Entry<String, Work> next = take(wait);
        if (next == null) {
            if (takePurge()) {
                index.purge();
                done();
            }
            return;
        }
        String threadId = next.getKey();
        Collection<String> ids = next.getValue().ids;
        if (next.getValue().whole) {
            index.removeThread(threadId);
            ids = follower.read(
                            threadId,
                            c -> Stream.of(View.values())
                                    .flatMap(view -> c.ids(view).stream())
                                    .distinct()
                                    .toList())
                    .orElse(List.of());
        }
        for (String id : ids) {
            for (View view : View.values()) {
                Optional<TextIndex.Searchable> found =
                        follower.read(threadId, c -> searchable(c, view, id)).flatMap(Function.identity());
                if (found.isPresent()) {
                    index.put(view, found.get());
                } else {
                    index.remove(threadId, view, id);
                }
            }
        }
        done();
    }

    /** A native message that the canonical view has as well is indexed once. */
    private static Optional<TextIndex.Searchable> searchable(Conversation conversation, View view, String id) {
        boolean shared = view == View.NATIVE
                && conversation
                        .message(View.CANONICAL, id)
                        .filter(m -> m.source() != Source.SNAPSHOT)
                        .isPresent();
        return shared
                ? Optional.empty()
                : conversation
                        .message(view, id)
                        .map(message -> TextIndex.Searchable.of(message, conversation.thread()));
    }

    @SuppressWarnings("WaitNotInLoop") // The caller comes again.
    private synchronized Map.@Nullable Entry<String, Work> take(Duration patience)
            throws IOException, InterruptedException {
        if (isIdle()) {
            wait(patience.toMillis());
        }
        if (mustClear) {
            index.clear();
            mustClear = false;
        }
        if (queue.isEmpty()) {
            return null;
        }
        String threadId = queue.keySet().iterator().next();
        busy = true;
        return Map.entry(threadId, requireNonNull(queue.remove(threadId)));
    }

    private synchronized void done() {
        busy = false;
    }
}
