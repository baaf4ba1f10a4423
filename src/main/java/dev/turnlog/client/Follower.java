package dev.turnlog.client;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Table;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Consumes the history, and delivers each {@link Change} once all its records have arrived. It keeps a copy of its
 * partitions on disk, since a change can refer to content of any age. One Java thread must do the polling and saving,
 * but any may call {@link #read}.
 */
public final class Follower implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(3);

    /** After a look that has found the topics as they were. */
    private static final Duration QUIET_CHECK_INTERVAL = Duration.ofSeconds(10);

    /** A broker commits a transaction's topics one after the other. Within this time, a change's rows have nearly always come. */
    private static final Duration ROW_LAG = Duration.ofMillis(3);

    private final Cluster cluster;
    private final From from;
    private final List<Topic> wantedTables;
    private final Bookmarks bookmarks;
    private final Mirror mirror;
    private final Delivery delivery;
    private final KafkaConsumer<String, byte[]> consumer;
    private final Map<String, Topic> topics = new HashMap<>();
    private final Deque<Change.Reset> resets = new ArrayDeque<>();
    private Set<Integer> share = Set.of();

    /** Where the consumer stands. It cannot say so itself while it waits for a partition's leader. */
    private final Map<TopicPartition, Long> positions = new HashMap<>();

    /** What the next seek waits for. Nothing is read, delivered or saved until it has come. */
    private @Nullable PatientQuestion<StartingPoint> starting;

    /** The regular look at the topics, while one is under way. */
    private @Nullable PatientQuestion<TopicEnds> checking;

    private Position delivered = new Position("", Instant.EPOCH, Map.of());

    /** The end offsets as of {@link #endsTime}. Once all up to them is delivered, that becomes the position's time. */
    private Map<TopicPartition, Long> ends = Map.of();

    private Instant endsTime = Instant.EPOCH;
    private Deadline nextCheck = Deadline.PASSED;
    private Duration retention = Duration.ZERO;
    private int startsOver;
    private volatile long lag;
    private volatile boolean caughtUp;
    private volatile Set<Topic> tables = Set.of();

    Follower(Cluster cluster, From from, List<Topic> wantedTables) {
        this.wantedTables = wantedTables;
        this.cluster = cluster;
        this.from = from;
        Topic.CONVERSATIONS.forEach(cluster::partitionCount);
        Stream.concat(Topic.CONVERSATIONS.stream(), wantedTables.stream())
                .forEach(topic -> topics.put(cluster.name(topic), topic));
        this.bookmarks = new Bookmarks(cluster, from);
        this.consumer = cluster.consumer(Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "none",
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                500,
                // A record ends the wait at once, so a long one only spares an idle broker.
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                2000));
        Path cache = from.cache;
        this.mirror = cache == null ? Mirror.temporary() : Uncheck.get(() -> new Mirror(cache.resolve(Mirror.THREADS)));
        this.delivery = new Delivery(cluster, mirror);
        try {
            // Outside a group the start is fixed here, so that "now" is no later than this call.
            if (from.group == null && bookmarks.isReassigned()) {
                start(StartingPoint.ask(cluster, wantedTables, bookmarks.share(), bookmarks));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * Waits up to the given time for records, and passes the changes that are now complete to the sink. If the sink
     * throws, the next poll delivers that change again. While the cluster is away, it returns after that time with nothing.
     */
    public void poll(Duration wait, Consumer<Change> sink) {
        poll(wait, sink, row -> {});
    }

    /**
     * The same, and it passes on each record of the tables that its reader was {@link HistoryReader#with asked for}, at least once and in
     * order for each key. After a {@link Change.Reset}, all rows come again too.
     */
    public void poll(Duration wait, Consumer<Change> sink, Consumer<RowChange> rowSink) {
        try {
            if (!read(wait)) {
                return;
            }
        } catch (OffsetOutOfRangeException cut) {
            startOver(StartingPoint.RECORDS_LOST);
            return;
        } catch (RetriableException outage) {
            return;
        }
        while (!resets.isEmpty()) {
            sink.accept(resets.getFirst());
            resets.removeFirst();
        }
        delivery.deliverRows(rowSink);
        if (caughtUp) {
            delivery.deliverChanges(sink);
            boolean hasAll = !delivery.hasThreadsToSettle() && hasReachedEnds();
            delivered = new Position(
                    delivered.topicId(), hasAll ? endsTime : delivered.time(), delivery.resumeOffsets(positions));
            if (hasAll) {
                mirror.purgeUpTo(endsTime);
            }
        }
    }

    /** Copies the records that have come. Returns false while it has no partitions, or does not know where to read them. */
    private boolean read(Duration wait) {
        if (bookmarks.isReassigned()) {
            restart(true);
        }
        check();
        boolean hasWaited = starting != null;
        if (starting != null) {
            starting.await(wait).ifPresent(this::start);
        } else if (share.isEmpty()) {
            LockSupport.parkNanos(Math.min(wait.toNanos(), Duration.ofMillis(50).toNanos()));
        }
        if (starting != null || share.isEmpty()) {
            return false;
        }
        ConsumerRecords<String, byte[]> records =
                consumer.poll(hasWaited || (caughtUp && delivery.hasThreadsToSettle()) ? Duration.ZERO : wait);
        records.forEach(this::append);
        if (!records.isEmpty() && nextCheck.left().compareTo(CHECK_INTERVAL) > 0) {
            nextCheck = Deadline.after(CHECK_INTERVAL);
        }
        if (caughtUp && !tables.isEmpty() && !records.isEmpty()) {
            consumer.poll(ROW_LAG).forEach(this::append);
        }
        for (TopicPartition partition : consumer.assignment()) {
            try {
                positions.put(partition, consumer.position(partition, Duration.ZERO));
            } catch (TimeoutException leaderUnknown) {
                // It stands where it stood.
            }
        }
        lag = offsetsToEnds();
        if (lag == 0) {
            caughtUp = true;
        }
        return true;
    }

    private long offsetsToEnds() {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - positions.getOrDefault(end.getKey(), 0L)))
                .sum();
    }

    private boolean hasReachedEnds() {
        return offsetsToEnds() == 0;
    }

    private void append(ConsumerRecord<String, byte[]> record) {
        String threadId = Keys.threadOf(record.key());
        if (from.threadId == null || from.threadId.equals(threadId)) {
            Topic topic = requireNonNull(topics.get(record.topic()));
            mirror.append(topic, record.key(), record.offset(), record.value());
            if (tables.contains(topic)) {
                delivery.rowCame(topic.table(), record, caughtUp);
            } else {
                delivery.recordCame(threadId);
            }
        }
    }

    private void check() {
        if (starting != null || share.isEmpty() || !nextCheck.hasPassed()) {
            return;
        }
        if (checking == null) {
            Set<Integer> current = share;
            checking = new PatientQuestion<>(() -> TopicEnds.take(cluster, wantedTables, () -> current));
        }
        TopicEnds survey = checking.await(Duration.ZERO).orElse(null);
        if (survey == null) {
            return;
        }
        checking = null;
        nextCheck = Deadline.after(survey.ends().equals(ends) ? QUIET_CHECK_INTERVAL : CHECK_INTERVAL);
        if (!survey.topicId().equals(delivered.topicId())) {
            startOver(
                    survey.tables().equals(tables)
                            ? "a topic was recreated"
                            : "the tables that can be read have changed");
        } else if (caughtUp
                && delivered
                        .time()
                        .plus(retention)
                        .plus(QUIET_CHECK_INTERVAL.multipliedBy(2))
                        .isBefore(survey.time())) {
            startOver("the follower fell behind by longer than tombstones are kept");
        } else if (hasReachedEnds()) {
            noteEnds(survey);
        }
    }

    private void noteEnds(TopicEnds survey) {
        ends = survey.ends();
        endsTime = survey.time();
    }

    private void startOver(String reason) {
        resets.add(new Change.Reset(reason));
        delivery.dropRows();
        Uncheck.run(() -> {
            synchronized (bookmarks) {
                startsOver++;
                bookmarks.forget();
            }
        });
        restart(false);
    }

    /** Stops reading, until the cluster has said where to go on. */
    private void restart(boolean fromSaved) {
        dropInquiries();
        caughtUp = false;
        // Clearing the assignment drops any records that were already fetched.
        consumer.assign(List.of());
        Supplier<Set<Integer>> wanted = bookmarks.share();
        share = wanted.get();
        if (!share.isEmpty()) {
            starting = new PatientQuestion<>(
                    () -> StartingPoint.ask(cluster, wantedTables, wanted, fromSaved ? bookmarks : null));
        }
    }

    private void dropInquiries() {
        Stream.of(starting, checking).filter(Objects::nonNull).forEach(PatientQuestion::close);
        starting = null;
        checking = null;
    }

    private void start(StartingPoint point) {
        TopicEnds survey = point.survey();
        starting = null;
        share = survey.share();
        tables = survey.tables();
        retention = point.retention();
        nextCheck = Deadline.after(CHECK_INTERVAL);
        consumer.assign(survey.ends().keySet());
        noteEnds(survey);
        // After a reset everything comes again, also to a follower that began with the present.
        boolean atEnds = from.now && resets.isEmpty();
        boolean keepCopy = from.cache != null && !point.saved().isEmpty();
        point.reasonToStartOver().ifPresentOrElse(this::startOver, () -> seek(point.position(atEnds), keepCopy));
    }

    private void seek(Position position, boolean keepCopy) {
        delivered = position;
        delivery.startAt(position);
        positions.clear();
        consumer.assignment()
                .forEach(partition -> positions.put(partition, keepCopy ? delivery.floorOf(partition) : 0));
        if (keepCopy) {
            positions.forEach(consumer::seek);
        } else {
            mirror.clear();
            consumer.seekToBeginning(consumer.assignment());
        }
    }

    /** Returns a position from which a new follower would get every change that this one has not yet delivered. */
    public Position position() {
        return delivered;
    }

    /** Saves the position in the consumer group or cache folder. Call it once you have stored the delivered changes. */
    public void save() {
        save(delivered);
    }

    /** The same for an earlier {@link #position}, if no {@link Change.Reset} has come since, for a caller that stores changes late. */
    public void save(Position position) {
        saving(position).run();
    }

    /**
     * Returns the work of a {@link #save}, which waits for the disk. Outside a consumer group, another Java thread may do it while
     * this one polls. It does nothing if the follower has started over by then.
     */
    public Runnable saving(Position position) {
        boolean isValid = resets.isEmpty() && starting == null && !share.isEmpty();
        int start = startsOver;
        return () -> {
            Uncheck.run(() -> {
                if (isValid) {
                    mirror.sync();
                    synchronized (bookmarks) {
                        if (start == startsOver) {
                            bookmarks.save(position);
                        }
                    }
                }
            });
        };
    }

    /** Whether all records that existed at the start have been read. Until then, {@link #read} may miss threads. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** How many offsets it had still to read at its last poll, to reach the ends that it last saw. Any thread may call it. */
    public long lag() {
        return lag;
    }

    /** Has the next polls look where the topics end, so that the {@link #position}'s time soon passes this one. */
    public void catchUpWith(Instant time) {
        if (!endsTime.isAfter(time)) {
            nextCheck = Deadline.PASSED;
        }
    }

    /** Whether changes that have been read are still to be delivered. */
    public boolean hasBacklog() {
        return !caughtUp || delivery.hasBacklog();
    }

    /** Whether it follows a table. It takes up a wanted one, with a {@link Change.Reset}, once the set has that. */
    public boolean follows(Table<?> table) {
        return tables.contains(Topic.of(table));
    }

    /** Whether this follower is responsible for a thread, given its partitions and any {@link From#onlyThread}. */
    public boolean covers(String threadId) {
        return share.contains(cluster.partition(Topic.HISTORY, threadId).partition())
                && (from.threadId == null || from.threadId.equals(threadId));
    }

    /** Applies a function to a thread's last complete version in the local copy. The result is empty if it has none. */
    public <T> Optional<T> read(String threadId, Function<Conversation, T> reader) {
        return mirror.read(threadId, reader);
    }

    @Override
    public void close() {
        dropInquiries();
        try (bookmarks;
                mirror) {
            delivery.startAt(delivered);
            // It would wait for its last fetch.
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
