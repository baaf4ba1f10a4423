package dev.turnlog.client;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Conversation;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.LoggerFactory;

/**
 * Consumes the history, and delivers each {@link Change} once all its records have arrived. It keeps a copy of its
 * partitions on disk, since a change can refer to content of any age. One Java thread must do the polling and saving,
 * but any may call {@link #read}.
 */
public final class Follower implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(3);

    private final Cluster cluster;
    private final From from;
    private final Bookmarks bookmarks;
    private final Mirror mirror;
    private final KafkaConsumer<String, byte[]> consumer;
    private final Map<String, Topic> topics = new HashMap<>();
    private final Set<String> heldBack = new HashSet<>();
    private final Set<String> touched = new LinkedHashSet<>();
    private final Deque<Change.Reset> resets = new ArrayDeque<>();
    private Set<Integer> share = Set.of();

    /** The change that is being delivered. If the sink throws, the next poll delivers it again first. */
    private List<Mirror.Touched> owed = List.of();

    private String owedThread = "";

    /** Records before this position are read only to build the local copy, and are not delivered as changes. */
    private Position floor = new Position("", Instant.EPOCH, Map.of());

    private Position delivered = floor;

    /** The end offsets as of {@link #endsTime}. Once all up to them is delivered, that becomes the position's time. */
    private Map<TopicPartition, Long> ends = Map.of();

    private Instant endsTime = Instant.EPOCH;
    private Instant nextCheck = Instant.EPOCH;
    private Duration retention = Duration.ZERO;
    private volatile boolean caughtUp;

    Follower(Cluster cluster, From from) {
        this.cluster = cluster;
        this.from = from;
        Topic.CONVERSATIONS.forEach(cluster::partitionCount);
        Topic.CONVERSATIONS.forEach(topic -> topics.put(cluster.name(topic), topic));
        this.bookmarks = new Bookmarks(cluster, from);
        this.consumer = cluster.consumer(
                Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none", ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 500));
        try {
            this.mirror = from.cache == null ? Mirror.temporary() : new Mirror(from.cache.resolve("threads"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        bookmarks.newShare().ifPresent(this::begin);
    }

    /**
     * Waits up to the given time for records, and passes the changes that are now complete to the sink. If the sink
     * throws, the next poll delivers that change again.
     */
    public void poll(Duration wait, Consumer<Change> sink) {
        bookmarks.newShare().ifPresent(this::begin);
        if (share.isEmpty()) {
            LockSupport.parkNanos(Math.min(wait.toNanos(), Duration.ofMillis(50).toNanos()));
            return;
        }
        try {
            check();
            consumer.poll(touched.isEmpty() || !caughtUp ? wait : Duration.ZERO).forEach(this::append);
            if (TopicScan.reached(consumer, ends)) {
                caughtUp = true;
            }
        } catch (OffsetOutOfRangeException cut) {
            startOver("a topic was recreated or has lost records");
        } catch (RetriableException outage) {
            return;
        }
        while (!resets.isEmpty()) {
            sink.accept(resets.getFirst());
            resets.removeFirst();
        }
        if (caughtUp) {
            deliver(sink);
        }
    }

    private void append(ConsumerRecord<String, byte[]> record) {
        String threadId = Keys.threadOf(record.key());
        if (from.threadId == null || from.threadId.equals(threadId)) {
            mirror.append(requireNonNull(topics.get(record.topic())), record.key(), record.offset(), record.value());
            touched.add(threadId);
        }
    }

    /** A long backlog is delivered over several polls, so that the caller can stop or save in between. */
    private void deliver(Consumer<Change> sink) {
        Instant deadline = Instant.now().plusMillis(500);
        while (!owed.isEmpty() || (!touched.isEmpty() && Instant.now().isBefore(deadline))) {
            if (owed.isEmpty()) {
                owedThread = touched.iterator().next();
                touched.remove(owedThread);
                Optional<List<Mirror.Touched>> settled = mirror.settle(owedThread);
                if (settled.isEmpty() && mirror.isHeldBack(owedThread) && heldBack.add(owedThread)) {
                    LoggerFactory.getLogger(Follower.class)
                            .warn(
                                    "thread {} is held back: a newer turnlog may have written one of its records, so upgrade this reader",
                                    owedThread);
                }
                owed = settled.orElse(List.of()).stream()
                        .filter(record -> record.offset() >= floorOf(cluster.partition(record.topic(), owedThread)))
                        .toList();
            }
            if (!owed.isEmpty()
                    && !mirror.visit(owedThread, conversation -> sink.accept(Deltas.of(conversation, owed)))) {
                sink.accept(new Change.Removed(owedThread));
            }
            owed = List.of();
        }
        var offsets = new HashMap<String, Long>();
        consumer.assignment().forEach(partition -> offsets.put(partition.toString(), consumer.position(partition)));
        mirror.unsettled()
                .forEach((id, pending) -> pending.firstOffsets().forEach((topic, first) -> {
                    TopicPartition partition = cluster.partition(topic, id);
                    offsets.merge(partition.toString(), Math.max(first, floorOf(partition)), Math::min);
                }));
        boolean hasAll = touched.isEmpty() && TopicScan.reached(consumer, ends);
        delivered = new Position(floor.topicId(), hasAll ? endsTime : delivered.time(), offsets);
    }

    private long floorOf(TopicPartition partition) {
        return floor.offsets().getOrDefault(partition.toString(), 0L);
    }

    private void check() {
        if (Instant.now().isBefore(nextCheck)) {
            return;
        }
        nextCheck = Instant.now().plus(CHECK_INTERVAL);
        Optional<String> topicId = bookmarks.topicId();
        if (topicId.isEmpty()) {
            return;
        }
        if (!topicId.get().equals(floor.topicId())) {
            startOver("a topic was recreated");
        } else if (delivered
                        .time()
                        .plus(retention)
                        .plus(CHECK_INTERVAL.multipliedBy(2))
                        .isBefore(Instant.now())
                && caughtUp) {
            startOver("the follower fell behind by longer than tombstones are kept");
        } else if (TopicScan.reached(consumer, ends)) {
            noteEnds();
        }
    }

    private void noteEnds() {
        Instant asked = Instant.now();
        ends = consumer.endOffsets(consumer.assignment());
        endsTime = asked;
    }

    private void assign(Set<Integer> partitions) {
        share = partitions;
        consumer.assign(topics.keySet().stream()
                .flatMap(topic -> partitions.stream().map(n -> new TopicPartition(topic, n)))
                .toList());
    }

    private void begin(Set<Integer> partitions) {
        assign(partitions);
        if (partitions.isEmpty()) {
            return;
        }
        try {
            noteEnds();
            retention = bookmarks.tombstoneRetention();
            String topicId = bookmarks.topicId().orElse("");
            List<Position> saved = bookmarks.load();
            Instant time = saved.stream()
                    .map(Position::time)
                    .min(Comparator.naturalOrder())
                    .orElse(endsTime);
            var offsets = new HashMap<String, Long>();
            saved.forEach(position -> offsets.putAll(position.offsets()));
            if (saved.stream().anyMatch(position -> !position.topicId().equals(topicId))
                    || ends.entrySet().stream()
                            .anyMatch(end -> offsets.getOrDefault(end.getKey().toString(), 0L) > end.getValue())) {
                startOver("a topic was recreated or has lost records");
            } else if (!saved.isEmpty() && time.plus(retention).isBefore(Instant.now())) {
                startOver("the position is older than tombstones are kept");
            } else {
                if (from.now) {
                    ends.forEach((partition, end) -> offsets.put(partition.toString(), end));
                }
                seek(new Position(topicId, time, offsets), from.cache != null && !saved.isEmpty());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void startOver(String reason) {
        resets.add(new Change.Reset(reason));
        try {
            bookmarks.forget();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Clearing the assignment drops any records that were already fetched from the old topics.
        consumer.assign(List.of());
        Topic.CONVERSATIONS.forEach(cluster::recount);
        assign(bookmarks.share());
        seek(new Position(bookmarks.topicId().orElse(""), Instant.now(), Map.of()), false);
        noteEnds();
    }

    private void seek(Position position, boolean keepCopy) {
        floor = position;
        delivered = position;
        caughtUp = false;
        touched.clear();
        owed = List.of();
        if (keepCopy) {
            consumer.assignment().forEach(partition -> consumer.seek(partition, floorOf(partition)));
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
        try {
            if (resets.isEmpty() && !share.isEmpty()) {
                mirror.sync();
                bookmarks.save(delivered);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether all records that existed at the start have been read. Until then, {@link #read} may miss threads. */
    public boolean isCaughtUp() {
        return caughtUp;
    }

    /** Whether changes that have been read are still to be delivered. */
    public boolean hasBacklog() {
        return !caughtUp || !touched.isEmpty() || !owed.isEmpty();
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

    /** Returns the Kafka consumer's own metrics. Any thread may call it. */
    public Map<MetricName, ? extends Metric> kafkaMetrics() {
        return consumer.metrics();
    }

    @Override
    public void close() {
        try (bookmarks;
                consumer;
                mirror) {
            touched.clear();
        }
    }
}
