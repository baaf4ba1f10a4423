package dev.turnlog.ingest.remote;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.ship.Uplink;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Daemons;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.WrongInput;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Ships through a gateway. A thread of its own sends what has gathered, and each answer brings the receipts. A record stays in the queue
 * until an answer says that Kafka has it. The topology takes duplicates, so a request is simply made again.
 */
public final class GatewayUplink implements Uplink {
    private static final int QUEUE_BYTES = 6 << 20;
    private static final int WORTH_A_REQUEST = 256 << 10;
    private static final int UNREAD_ANSWERS = 4;

    /** How often it asks with nothing to send: while input waits for receipts, soon after sending, and otherwise. */
    private static final Duration AWAITED = Duration.ofMillis(100);

    private static final Duration AFTER_SENDING = Duration.ofSeconds(1);
    private static final Duration IDLE = Duration.ofSeconds(5);

    private final GatewayClient client;
    private final Retries retries;
    private final Thread worker = Daemons.create("uplink", this::work);
    private final Deque<Parcel> queue = new ArrayDeque<>();
    private final Deque<News> unread = new ArrayDeque<>();
    private long queuedBytes;
    private boolean isDispatched;
    private Deadline pauseEnds = Deadline.PASSED;
    private Deadline nextRequest = Deadline.PASSED;
    private Deadline nextIfAwaited = Deadline.PASSED;

    /** How often all receipts have been asked for, and how many of those wishes have been met. */
    private long catchUpsAsked;

    private long catchUpsDone;

    private @Nullable News latest;
    private Map<String, HostRecord> hostRecords = Map.of();
    private Masker masker = Masker.NONE;
    private @Nullable RuntimeException failure;

    private GatewayUplink(GatewayClient client, Retries retries) {
        this.client = client;
        this.retries = retries;
    }

    /** Returns once the gateway has answered. A patient one waits out an outage of any length, and tells of it. */
    public static GatewayUplink connect(GatewayClient client, boolean patient, Consumer<String> notices) {
        var uplink = new GatewayUplink(client, new Retries(patient, notices));
        uplink.worker.start();
        uplink.await(() -> uplink.latest != null, Deadline.NEVER);
        return uplink;
    }

    private record Request(List<Parcel> parcels, String cursor, long catchUp) {}

    private void work() {
        try {
            while (true) {
                Request request = nextRequest();
                try {
                    take(request, client.exchange(request.parcels, request.cursor, request.catchUp > 0));
                    retries.succeeded();
                } catch (GatewayClient.NotNow notNow) {
                    Thread.sleep(retries.failed(notNow, request.parcels).toMillis());
                }
            }
        } catch (InterruptedException closed) {
            // The shipper has ended.
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    private synchronized void fail(RuntimeException cause) {
        failure = cause;
        notifyAll();
    }

    private synchronized Request nextRequest() throws InterruptedException {
        while (!isDispatched
                && (unread.size() >= UNREAD_ANSWERS || (catchUpsDone == catchUpsAsked && !nextRequest.hasPassed()))) {
            wait(unread.size() >= UNREAD_ANSWERS ? 0 : nextRequest.left().toMillis() + 1);
        }
        while (!pauseEnds.hasPassed() && queuedBytes < WORTH_A_REQUEST) {
            wait(pauseEnds.left().toMillis() + 1);
        }
        var parcels = new ArrayList<Parcel>();
        long room = retries.requestBytes();
        for (Parcel parcel : queue) {
            room -= parcel.size();
            if (room < 0 && !parcels.isEmpty()) {
                break;
            }
            parcels.add(parcel);
        }
        return new Request(
                parcels, latest == null ? "" : latest.cursor(), catchUpsDone < catchUpsAsked ? catchUpsAsked : 0);
    }

    private synchronized void take(Request request, News news) {
        request.parcels.forEach(sent -> queuedBytes -= queue.removeFirst().size());
        isDispatched &= !queue.isEmpty();
        hostRecords = latest == null ? News.hostRecordsIn(news.records()) : hostRecords;
        masker =
                latest == null || news.redaction().revision() > masker.setting().revision()
                        ? new Masker(news.redaction())
                        : masker;
        latest = news;
        if (news.startsOver() || !news.records().isEmpty() || !news.refused().isEmpty()) {
            unread.add(news);
        }
        catchUpsDone = news.more() ? catchUpsDone : Math.max(catchUpsDone, request.catchUp);
        nextRequest = Deadline.after(news.more() ? Duration.ZERO : request.parcels.isEmpty() ? IDLE : AFTER_SENDING);
        nextIfAwaited = Deadline.after(AWAITED);
        pauseEnds = Deadline.after(Duration.ofMillis(news.more() ? 0 : news.pauseMillis()));
        notifyAll();
    }

    /** Returns whether the condition came true in time. */
    private synchronized boolean await(BooleanSupplier condition, Deadline deadline) {
        for (check(); !condition.getAsBoolean(); check()) {
            if (deadline.hasPassed()) {
                return false;
            }
            try {
                wait(Math.min(deadline.left().toMillis() + 1, 1000));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new Failure("stopped while it waited for the gateway at " + client, e);
            }
        }
        return true;
    }

    @Override
    public void post(Topic topic, String key, @Nullable Object value) {
        enqueue(Parcel.of(topic, key, value));
    }

    private synchronized void enqueue(Parcel parcel) {
        if (queuedBytes >= QUEUE_BYTES) {
            dispatch();
        }
        await(() -> queuedBytes < QUEUE_BYTES, Deadline.NEVER);
        queue.add(parcel);
        queuedBytes += parcel.size();
    }

    @Override
    public synchronized void dispatch() {
        if (!isDispatched && !queue.isEmpty()) {
            isDispatched = true;
            notifyAll();
        }
    }

    @Override
    public void flush() {
        dispatch();
        await(queue::isEmpty, Deadline.NEVER);
    }

    @Override
    public void flushWithin(Duration wait) {
        dispatch();
        await(queue::isEmpty, Deadline.after(wait));
    }

    @Override
    public synchronized void check() {
        if (failure != null) {
            throw failure instanceof Failure
                    ? new Failure(String.valueOf(failure.getMessage()), failure)
                    : new IllegalStateException(failure);
        }
    }

    @Override
    public synchronized Masker masker() {
        return masker;
    }

    @Override
    public synchronized Attribution attributed(Map<String, String> labels, long version) {
        try {
            return requireNonNull(latest).sender().attributed(labels, version);
        } catch (WrongInput tooMany) {
            throw new Failure("with the token's own, " + tooMany.getMessage(), tooMany);
        }
    }

    @Override
    public synchronized Map<String, HostRecord> hostRecords() {
        return hostRecords;
    }

    @Override
    public synchronized void catchUp(Listener listener) {
        long wish = ++catchUpsAsked;
        notifyAll();
        do {
            await(() -> !unread.isEmpty() || catchUpsDone >= wish, Deadline.NEVER);
            tell(listener);
        } while (catchUpsDone < wish);
    }

    /** Receipts that start over are taken whole, or all that they have not named yet would be sent again. */
    @Override
    public synchronized void poll(Duration wait, boolean isAwaited, Listener listener) {
        dispatch();
        if (isAwaited && nextIfAwaited.awakeNanos() < nextRequest.awakeNanos()) {
            nextRequest = nextIfAwaited;
            notifyAll();
        }
        await(() -> !unread.isEmpty(), Deadline.after(isAwaited && wait.compareTo(AWAITED) > 0 ? AWAITED : wait));
        if (unread.stream().anyMatch(News::startsOver)) {
            catchUp(listener);
        } else {
            tell(listener);
        }
    }

    private void tell(Listener listener) {
        if (unread.size() >= UNREAD_ANSWERS) {
            notifyAll();
        }
        while (!unread.isEmpty()) {
            unread.removeFirst().tell(listener);
        }
    }

    @Override
    public void close() {
        try {
            flushWithin(Duration.ofSeconds(5));
        } catch (Failure toldAlready) {
            // Only the last heartbeat is left.
        } finally {
            worker.interrupt();
        }
    }
}
