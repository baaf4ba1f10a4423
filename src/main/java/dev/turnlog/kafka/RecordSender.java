package dev.turnlog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Input;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.AwakeTime;
import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Sends records to their thread's partition. A record that fails makes every later call fail. */
public final class RecordSender implements AutoCloseable {
    /** How long the broker may acknowledge nothing before a sender that is not patient fails. */
    private static final Duration SILENCE = Duration.ofMinutes(2);

    private final Cluster cluster;
    private final KafkaProducer<String, byte[]> producer;
    private final RecordClock clock;
    private final boolean patient;
    private final Duration silence;

    /** The sender whose producer this one uses, if it has none of its own. */
    private final @Nullable RecordSender lender;

    /** The newest record of each partition. When the broker has answered those, it has answered all. */
    private final Map<TopicPartition, Future<RecordMetadata>> newest;

    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

    /** Why nothing may be sent any more, once the set is retired. All senders of one producer share it. */
    private final AtomicReference<@Nullable String> retirement;

    private @Nullable SettingsWatch watch;

    /** A patient sender waits out a broker outage of any length. */
    public RecordSender(Cluster cluster, boolean patient) {
        this(cluster, patient, System::currentTimeMillis);
    }

    RecordSender(Cluster cluster, boolean patient, LongSupplier wallMillis) {
        this.cluster = cluster;
        this.patient = patient;
        this.silence = SILENCE;
        this.lender = null;
        this.newest = new ConcurrentHashMap<>();
        // The producer's own timeout would count a pause of the process.
        this.producer = cluster.producer(Map.of(
                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                Integer.MAX_VALUE,
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                patient ? Long.MAX_VALUE / 4_000_000 : SILENCE.toMillis() / 2));
        this.clock = new RecordClock(wallMillis, this::awaitAll, this::await);
        this.retirement = new AtomicReference<>();
    }

    private RecordSender(RecordSender shared, Duration silence) {
        this.silence = silence;
        this.lender = shared;
        this.cluster = shared.cluster;
        this.producer = shared.producer;
        this.clock = shared.clock;
        this.patient = shared.patient;
        this.newest = new ConcurrentHashMap<>();
        this.retirement = shared.retirement;
    }

    /**
     * Keeps {@link Cluster#masker} current, and makes this sender fail once its set is retired. It would otherwise wait
     * for the deleted topics for ever, or have a broker that makes topics on demand bring them back.
     */
    public RecordSender followingSettings() {
        watch = new SettingsWatch(cluster, refusal -> {
            retirement.set(refusal);
            producer.close(Duration.ZERO);
        });
        return this;
    }

    /** A sender that shares this one's producer, but whose failures affect only its own calls, and which waits only for its own records. */
    public RecordSender withOwnFailures() {
        return withOwnFailures(silence);
    }

    /** The same for one that gives up when the broker has said nothing for that long. */
    public RecordSender withOwnFailures(Duration patience) {
        return new RecordSender(this, patience);
    }

    public void post(Input input) {
        post(input.topic(), input.key(), input);
    }

    /** Sends without waiting, but for the trials of {@link RecordClock}. A null value is a tombstone. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
    public void post(Topic topic, String key, @Nullable Object value, TextHeader... labels) {
        send(topic, key, value == null || value instanceof byte[] ? (byte[]) value : Codec.encode(value), labels);
    }

    /** Sends a record, and returns its offset once the broker has it. */
    public long postAndWait(Topic topic, String key, Object value, TextHeader... labels) {
        return await(send(topic, key, Codec.encode(value), labels)).offset();
    }

    /** Sends a record of any origin to a given partition, without waiting. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
    public void postTo(TopicPartition partition, @Nullable String key, byte @Nullable [] value, TextHeader... labels) {
        send(partition.topic(), partition.partition(), key, value, labels);
    }

    private Future<RecordMetadata> send(Topic topic, String key, byte @Nullable [] value, TextHeader... labels) {
        check();
        return send(
                cluster.name(topic), Cluster.partitionOfKey(key, cluster.partitionCount(topic)), key, value, labels);
    }

    private Future<RecordMetadata> send(
            String name, int partition, @Nullable String key, byte @Nullable [] value, TextHeader... labels) {
        check();
        List<Header> headers = Stream.of(labels)
                .<Header>map(
                        label -> new RecordHeader(label.name(), label.value().getBytes(UTF_8)))
                .toList();
        try {
            return clock.send(
                    name,
                    (timestamp, callback) ->
                            enqueue(new ProducerRecord<>(name, partition, timestamp, key, value, headers), callback),
                    (metadata, error) -> {
                        if (error != null) {
                            failure.compareAndSet(null, error);
                        }
                    });

        } catch (KafkaException | IllegalStateException e) {
            // A retirement closes the producer under a call that is waiting.
            check();
            throw e;
        }
    }

    /** The producer reports on the caller's thread that it found no room or no leader in time. After a pause it tries again. */
    private Future<RecordMetadata> enqueue(ProducerRecord<String, byte[]> record, Callback callback) {
        Thread caller = Thread.currentThread();
        Future<RecordMetadata> sent = Timeouts.despitePauses(() -> {
            BooleanSupplier jumped = AwakeTime.watchForJump();
            return producer.send(record, (metadata, error) -> {
                if (error instanceof TimeoutException early
                        && caller.equals(Thread.currentThread())
                        && jumped.getAsBoolean()) {
                    throw early;
                }
                callback.onCompletion(metadata, error);
            });
        });
        if (!sent.isDone()) {
            var partition = new TopicPartition(record.topic(), record.partition());
            newest.put(partition, sent);
            if (lender != null) {
                lender.newest.put(partition, sent);
            }
        }
        return sent;
    }

    private RecordMetadata await(Future<RecordMetadata> sent) {
        return Timeouts.await(sent, (patient ? Deadline.NEVER : Deadline.after(silence))::hasPassed);
    }

    private void awaitAll() {
        newest.forEach((partition, sent) -> {
            try {
                await(sent);
            } catch (InterruptException stopped) {
                throw stopped;
            } catch (KafkaException e) {
                // A refusal is not reported here, since it goes to the record's own sender.
                if (!sent.isDone()) {
                    failure.compareAndSet(null, e);
                    check();
                }
            }
            newest.remove(partition, sent);
        });
    }

    /** Returns once the broker has acknowledged everything. */
    public void flush() {
        awaitAll();
        check();
    }

    /** The same, but it gives up after that time. */
    public void flushWithin(Duration wait) {
        for (Deadline end = Deadline.after(wait);
                !end.hasPassed() && !newest.values().stream().allMatch(Future::isDone); ) {
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    public void check() {
        String refusal = retirement.get();
        if (refusal != null) {
            throw new Failure(refusal);
        }
        Exception error = failure.get();
        if (error != null) {
            throw new Failure(
                    error instanceof TimeoutException
                            ? "the broker at " + cluster.connection().bootstrapServers() + " stopped answering"
                            : "the broker refused a record: " + error.getMessage(),
                    error);
        }
    }

    @Override
    public void close() {
        if (watch != null) {
            watch.close();
        }
        if (lender == null) {
            producer.close(Duration.ofSeconds(5));
        }
    }
}
