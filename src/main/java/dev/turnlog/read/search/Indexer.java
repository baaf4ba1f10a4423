package dev.turnlog.read.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.turnlog.client.Change;
import dev.turnlog.client.Follower;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.read.mirror.StoredConversation;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Indexes text on a thread of its own, so that a large backlog holds up no live change. It queues only ids, and reads
 * each message as it is when its turn comes.
 */
final class Indexer {
    /** Past this many changed messages, a thread is indexed afresh, so the queue holds little for each. */
    private static final int QUEUED_IDS = 200;

    private static final long IDLE = Long.MAX_VALUE;

    /**
     * A running thread will soon change again, and each time its open message is read whole. So while lines keep coming, one such
     * thread is taken in this time, and the larger a fleet, the less often each of its threads.
     */
    private static final long RUNNING_PACE = Duration.ofMillis(50).toNanos();

    /** With no change for so long there is time to spare, and nothing waits. */
    private static final long QUIET = Duration.ofSeconds(1).toNanos();

    private final Follower follower;
    private final TextIndex index;
    private final Map<String, Work> queue = new LinkedHashMap<>();

    /** The work for threads in mid-turn, which will soon change again. A thread is in only one of the two queues. */
    private final Map<String, Work> running = new LinkedHashMap<>();

    private long nextRunning = System.nanoTime();
    private long lastChange = nextRunning;

    /** The titles that the index has, for the threads that have changed lately. */
    private final Map<String, String> titles = new Recent<>(20_000);

    private boolean mustClear;
    private boolean isWoken;

    private long numbered;

    /** The number of the work that is being done. */
    private long busyWith = IDLE;

    private record Searchable(HistoryMessage message, List<Passage> passages) {}

    /** It has no first message if the index has it already. */
    private record Title(String text, TextIndex.@Nullable Owner first) {}

    private final class Work {
        final long number = numbered++;
        final Set<String> ids = new HashSet<>();
        boolean whole;
    }

    Indexer(Follower follower, TextIndex index) {
        this.follower = follower;
        this.index = index;
    }

    /** @param isLive whether it has just happened, and is not part of the first reading */
    synchronized void accept(Change change, boolean isLive) {
        lastChange = System.nanoTime();
        if (change instanceof Change.Updated updated) {
            HistoryThread thread = updated.conversation().thread();
            Work work = workFor(thread.threadId(), isLive && thread.status() == ThreadStatus.RUNNING);
            Stream.of(updated.canonical(), updated.nativeView()).forEach(delta -> {
                work.ids.addAll(delta.changed());
                work.ids.addAll(delta.removed());
            });
            work.whole |= work.ids.size() > QUEUED_IDS;
            if (work.whole) {
                work.ids.clear();
            }
        } else if (change instanceof Change.Removed removed) {
            workFor(removed.threadId(), false).whole = true;
        } else {
            queue.clear();
            running.clear();
            mustClear = true;
        }
        // Work that only joins other running threads' is taken at its pace, and need wake nobody.
        if (!queue.isEmpty() || mustClear || running.size() == 1) {
            notifyAll();
        }
    }

    private Work workFor(String threadId, boolean isRunning) {
        return isRunning && !queue.containsKey(threadId)
                ? running.computeIfAbsent(threadId, id -> new Work())
                : queue.computeIfAbsent(threadId, id -> requireNonNullElseGet(running.remove(id), Work::new));
    }

    /** Takes the running threads that wait now without their pace. */
    synchronized void hurry() {
        queue.putAll(running);
        running.clear();
        notifyAll();
    }

    /** Ends the wait of this or the next {@link #step}. */
    synchronized void wake() {
        isWoken = true;
        notifyAll();
    }

    synchronized boolean isIdle() {
        return queue.isEmpty() && running.isEmpty() && busyWith == IDLE && !mustClear;
    }

    synchronized int waiting() {
        return queue.size() + running.size();
    }

    /** Stands for all changes so far. Beside a busy fleet it is never idle, but it does get these done. */
    synchronized long ticket() {
        return numbered;
    }

    synchronized boolean hasDone(long ticket) {
        return !mustClear
                && busyWith >= ticket
                && Stream.concat(queue.values().stream(), running.values().stream())
                        .allMatch(work -> work.number >= ticket);
    }

    /** Indexes one thread's changes, waiting that long for some. */
    void step(Duration wait) throws IOException, InterruptedException {
        Map.Entry<String, Work> next = take(wait);
        if (next == null) {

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
        // A line of a running turn cannot change which message is the first.
        boolean mayLead = next.getValue().whole;
        for (String id : ids) {
            mayLead |= !indexMessage(threadId, id);
        }
        indexTitle(threadId, mayLead);
        done();
    }

    /** Returns whether the message is still running. */
    private boolean indexMessage(String threadId, String id) throws IOException {
        boolean isRunning = false;
        for (View view : View.values()) {
            Optional<Searchable> found =
                    follower.read(threadId, c -> searchable(c, view, id)).flatMap(Function.identity());
            if (found.isPresent()) {
                index.put(view, found.get().message(), found.get().passages());
                isRunning |= found.get().message().status() == MessageStatus.RUNNING;
            } else {
                index.remove(threadId, view, id);
            }
        }
        return isRunning;
    }

    private void indexTitle(String threadId, boolean mayHaveMoved) throws IOException {
        String before = mayHaveMoved ? null : titles.get(threadId);
        titles.remove(threadId);
        Optional<Title> title = follower.read(threadId, conversation -> {
            String text = requireNonNullElse(((StoredConversation) conversation).title(), "");
            return new Title(text, text.equals(before) ? null : firstMessage(conversation, threadId));
        });
        if (title.isPresent()) {
            TextIndex.Owner first = title.get().first();
            if (first != null) {
                index.putTitle(first, title.get().text());
            }
            titles.put(threadId, title.get().text());
        }
    }

    private static TextIndex.Owner firstMessage(Conversation conversation, String threadId) {
        return conversation
                .messages(View.CANONICAL)
                .findFirst()
                .map(first -> TextIndex.Owner.of(View.CANONICAL, first))
                .orElseGet(() -> new TextIndex.Owner(
                        threadId, View.CANONICAL, "", "", conversation.thread().createdAt()));
    }

    /** A native message that the canonical view has as well is indexed once. */
    private static Optional<Searchable> searchable(Conversation conversation, View view, String id) {
        boolean shared = view == View.NATIVE
                && conversation
                        .message(View.CANONICAL, id)
                        .filter(m -> m.source() != Source.SNAPSHOT)
                        .isPresent();
        return shared
                ? Optional.empty()
                : conversation
                        .message(view, id)
                        .map(message -> new Searchable(message, Passage.of(conversation, message)));
    }

    @SuppressWarnings("WaitNotInLoop") // The caller comes again.
    private synchronized Map.@Nullable Entry<String, Work> take(Duration patience)
            throws IOException, InterruptedException {
        if (isWoken) {
            isWoken = false;
        } else if (isIdle()) {
            wait(patience.toMillis());
        } else if (queue.isEmpty()) {
            TimeUnit.NANOSECONDS.timedWait(this, untilRunningIsDue());
        }
        if (mustClear) {
            index.clear();
            titles.clear();
            mustClear = false;
        }
        boolean ofRunning = !running.isEmpty() && untilRunningIsDue() <= 0;
        Map<String, Work> from = ofRunning ? running : queue;
        if (from.isEmpty()) {
            return null;
        }
        nextRunning = ofRunning ? System.nanoTime() + RUNNING_PACE : nextRunning;
        String threadId = from.keySet().iterator().next();
        Work work = requireNonNull(from.remove(threadId));
        busyWith = work.number;
        return Map.entry(threadId, work);
    }

    private long untilRunningIsDue() {
        long now = System.nanoTime();
        return Math.min(nextRunning - now, lastChange + QUIET - now);
    }

    private synchronized void done() {
        busyWith = IDLE;
    }
}
