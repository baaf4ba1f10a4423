package dev.turnlog.client;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePage;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import dev.turnlog.read.mirror.ContentResolver;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Payload;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads the history. It hands over whole versions of threads only, with nothing cut. It is safe to share. */
public final class HistoryReader implements AutoCloseable {

    /** How long a thread may be in the middle of a change before a read gives up on it. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Cluster cluster;
    private final List<Topic> tables;

    private HistoryReader(Cluster cluster, List<Topic> tables) {
        this.cluster = cluster;
        this.tables = tables;
    }

    /**
     * Connects to a set of topics.
     *
     * @throws Failure if no broker answers
     */
    public static HistoryReader connect(Connection connection) {
        return new HistoryReader(Cluster.connect(connection), List.of());
    }

    /**
     * A reader whose conversations and followers also have the {@link Conversation#rows rows} of these tables. It shares this reader's
     * connection, so close only one of the two. A table that the set does not have yet, or that this program may not read, has no rows.
     */
    public HistoryReader with(List<Table<?>> wanted) {
        return new HistoryReader(
                cluster, wanted.stream().map(Topic::of).distinct().toList());
    }

    /** Whether the set has a table, and this program may read it. */
    public boolean canRead(Table<?> table) {
        return !cluster.readable(List.of(Topic.of(table))).isEmpty();
    }

    /**
     * One thread's rows of a table, such as its turns or calls, in key order. Texts are cut as in the topic.
     *
     * @throws Failure if the table {@link #canRead cannot be read}
     */
    public <R extends TableRow> List<R> rows(Table<R> table, String threadId) {
        var rows = new TreeMap<String, R>();
        TopicScan.current(
                cluster,
                List.of(cluster.partition(readableTopic(table), threadId)),
                key -> Keys.threadOf(key).equals(threadId),
                value -> {
                    R row = RowCodec.decode(value, table);
                    rows.put(row.key(), row);
                });
        return List.copyOf(rows.values());
    }

    /**
     * Visits each row of a table once, in no set order.
     *
     * @throws Failure if the table {@link #canRead cannot be read}
     */
    public <R extends TableRow> void forEachRow(Table<R> table, Consumer<? super R> visitor) {
        TopicScan.current(
                cluster,
                cluster.partitions(readableTopic(table)),
                key -> true,
                value -> visitor.accept(RowCodec.decode(value, table)));
    }

    /**
     * Follows the turns that finish, as a member of a consumer group. Close the result before the reader.
     *
     * @throws Failure if the table {@link #canRead cannot be read}
     */
    public FinishedTurns finishedTurns(String groupId) {
        return new FinishedTurns(cluster, readableTopic(Table.FINISHED_TURNS), groupId);
    }

    private Topic readableTopic(Table<?> table) {
        if (!canRead(table)) {
            throw new Failure(RowCodec.whyUnreadable(table));
        }
        return Topic.of(table);
    }

    /** All threads, in id order. */
    public List<HistoryThread> threads() {
        SortedMap<String, ThreadHead> heads = TopicScan.heads(cluster);
        var wanted = new HashSet<String>();
        heads.forEach((id, head) -> ContentResolver.payloads(head).forEach(payload -> {
            if (payload instanceof Payload.Blob blob) {
                IntStream.range(0, blob.chunks()).forEach(chunk -> wanted.add(Keys.content(id, blob.sha256(), chunk)));
            }
        }));
        var content = new HashMap<String, byte[]>();
        Instant deadline = Instant.now().plus(PATIENCE);
        while (content.size() < wanted.size()) {
            if (Instant.now().isAfter(deadline)) {
                throw new Failure("the content topic lacks a record that the history refers to");
            }
            content.putAll(
                    TopicScan.table(cluster, Topic.CONTENT, (key, value) -> wanted.contains(key) ? value : null));
        }
        return heads.values().stream()
                .map(head -> new ContentResolver((sha256, chunk) ->
                                requireNonNull(content.get(Keys.content(head.threadId(), sha256, chunk))))
                        .thread(head))
                .toList();
    }

    /** One thread's messages, whole and on the heap. It reads only that thread's partition. */
    public Optional<List<HistoryMessage>> load(String threadId, View view) {
        return read(
                threadId,
                conversation -> conversation
                        .messages(view)
                        .map(HistoryMessage::detached)
                        .toList());
    }

    /** The newest messages before a cursor, or the newest of all if that is null. */
    public Optional<MessagePage> page(String threadId, View view, @Nullable String before, int size) {
        return read(threadId, conversation -> {
            MessagePage page = conversation.page(view, before, size, false);
            return new MessagePage(
                    page.entries().stream()
                            .<HistoryEntry>map(entry -> ((HistoryMessage) entry).detached())
                            .toList(),
                    page.older());
        });
    }

    /** Makes something of one thread, of any size. The result is empty if there is no such thread. */
    public <T> Optional<T> read(String threadId, Function<Conversation, T> reader) {
        try (Mirror mirror = Mirror.temporary()) {
            requireWhole(fill(mirror, threadId, new TreeSet<>()), mirror);
            return mirror.read(threadId, reader);
        }
    }

    /**
     * Visits every thread in id order, sorting through a temporary folder.
     *
     * @throws Incomplete after the others, if a thread stays in the middle of a change
     */
    public void forEach(Consumer<Conversation> visitor) {
        try (Mirror mirror = Mirror.temporary()) {
            var ids = new TreeSet<String>();
            Set<String> broken = fill(mirror, null, ids);
            ids.forEach(id -> mirror.visit(id, visitor));
            requireWhole(broken, mirror);
        }
    }

    /** Follows changes. Close the follower before the reader. */
    public Follower follow(From from) {
        return new Follower(cluster, from, tables);
    }

    /** Returns the threads that never became whole. */
    private Set<String> fill(Mirror mirror, @Nullable String only, Set<String> ids) {
        var topics = new HashMap<String, Topic>();
        var partitions = new ArrayList<TopicPartition>();
        for (Topic topic : Stream.concat(Topic.CONVERSATIONS.stream(), cluster.readable(tables).keySet().stream())
                .toList()) {
            topics.put(cluster.name(topic), topic);
            partitions.addAll(only == null ? cluster.partitions(topic) : List.of(cluster.partition(topic, only)));
        }
        Consumer<ConsumerRecord<String, byte[]>> append = record -> {
            if (only == null || only.equals(Keys.threadOf(record.key()))) {
                mirror.append(
                        requireNonNull(topics.get(record.topic())), record.key(), record.offset(), record.value());
            }
        };
        try (KafkaConsumer<String, byte[]> consumer =
                cluster.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10))) {
            consumer.assign(partitions);
            TopicScan.toEnd(consumer, append);
            ids.addAll(mirror.unsettled().keySet());
            var waiting = new TreeSet<>(ids);
            Instant deadline = Instant.now().plus(PATIENCE);
            while (true) {
                waiting.removeIf(id -> !mirror.hasHead(id) || mirror.settle(id).isPresent());
                if (waiting.stream().allMatch(mirror::isHeldBack)
                        || Instant.now().isAfter(deadline)) {
                    return waiting;
                }
                consumer.poll(Duration.ofMillis(20)).forEach(append);
            }
        }
    }

    private static void requireWhole(Set<String> broken, Mirror mirror) {
        if (!broken.isEmpty()) {
            throw new Incomplete(broken, broken.stream().anyMatch(mirror::isHeldBack));
        }
    }

    @Override
    public void close() {
        cluster.close();
    }

    /** Some threads stayed in the middle of a change: their processor has stopped, or a topic has lost records. */
    public static final class Incomplete extends Failure {
        private static final long serialVersionUID = 1;

        private final transient List<String> threadIds;

        Incomplete(Set<String> ids, boolean heldBack) {
            super(
                    "thread " + ids.iterator().next() + (ids.size() > 1 ? " and " + (ids.size() - 1) + " more" : "")
                            + (heldBack
                                    ? " cannot be read: a newer turnlog may have written some of the records, so upgrade this reader"
                                    : " stayed in the middle of a change: let `turnlog backfill` finish, or rebuild with `turnlog replay`"));
            this.threadIds = List.copyOf(ids);
        }

        public List<String> threadIds() {
            return threadIds;
        }
    }
}
