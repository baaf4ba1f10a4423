package dev.turnlog.runtime.processor;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.thread.ThreadMemory;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.kafka.ClientMetrics;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorFolder;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.TopicMaker;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.Changelog;
import dev.turnlog.streams.CommitPace;
import dev.turnlog.streams.Counters;
import dev.turnlog.streams.HistoryTopology;
import dev.turnlog.streams.StaleStores;
import dev.turnlog.support.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;

/** Runs the topology in this process, with turnlog's settings for Kafka Streams. */
public final class StreamsRunner implements AutoCloseable {
    /** The longest single record, a line of 256 MiB, takes some ten seconds. Longer work is done in steps. */
    static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(60);

    /** Each stream thread may hold a huge line. Two of those fit in the default heap. */
    private static final long HEAP_PER_THREAD = 448 << 20;

    /** A store that gets no batch for this long is not being restored. */
    private static final Duration RESTORING_GAP = Duration.ofSeconds(30);

    /** Each partition may have a step in a transaction, and live lines wait for them all. */
    private static final Duration LIVE_STEP = Duration.ofMillis(40);

    private final KafkaStreams streams;
    private final String control;
    private final Strikes strikes;
    private volatile Deadline restoringUntil = Deadline.after(RESTORING_GAP);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /**
     * How to run.
     *
     * @param alone whether this is the only instance there can be, as on the embedded broker
     * @param live whether latency matters more than throughput
     */
    public record Options(
            Path stateDir,
            boolean alone,
            boolean live,
            int standbyReplicas,
            @Nullable Short replication) {}

    /** The set's topics must be prepared. */
    public StreamsRunner(Cluster cluster, Options options, Counters counters, Consumer<String> notices) {
        if (options.alone()) {
            new ProcessorGroup(cluster).evict();
        }
        StoreTuning.unpackInto(options.stateDir().resolve(cluster.applicationId() + ".native"));
        var config = new StreamsConfig(settings(cluster, options));
        Changelog.ensure(cluster, config, notices);
        var folder = new ProcessorFolder(options.stateDir(), cluster);
        Uncheck.run(() -> folder.claim());
        Duration timeout = Duration.ofMillis(
                Long.parseLong(String.valueOf(config.getProducerConfigs("").get("transaction.timeout.ms"))));
        strikes = Uncheck.get(() -> new Strikes(folder.strikes(), timeout));
        Topology topology = HistoryTopology.build(new HistoryTopology.Setup(
                cluster::name,
                cluster.partitionCount(Topic.ROLLOUT_EVENTS),
                ReplyPattern.of(cluster.settings().replyPattern()),
                counters,
                partition -> new KafkaInput(cluster, partition),
                options.live() ? LIVE_STEP : Duration.ofSeconds(1),
                options.live()
                        && !cluster.connection().kafkaSettings().containsKey(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG),
                strikes,
                // A backfill is done with a thread after a few records.
                new ThreadMemory(Runtime.getRuntime().maxMemory() / (options.live() ? 4 : 64)),
                options.alone()
                        ? StaleStores.NONE
                        : new StaleStores(
                                partition -> erasuresEnd(cluster, partition),
                                new TopicMaker(cluster, notices).tombstoneTime(Changelog.name(cluster)))));
        this.control = cluster.name(Topic.CONTROL);
        this.streams = new KafkaStreams(topology, config);
        streams.setUncaughtExceptionHandler(error -> {
            failure.compareAndSet(null, error);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.setGlobalStateRestoreListener(new org.apache.kafka.streams.processor.StateRestoreListener() {
            @Override
            public void onRestoreStart(TopicPartition partition, String store, long from, long to) {}

            @Override
            public void onBatchRestored(TopicPartition partition, String store, long offset, long count) {
                restoringUntil = Deadline.after(RESTORING_GAP);
            }

            @Override
            public void onRestoreEnd(TopicPartition partition, String store, long count) {}
        });
        streams.start();
    }

    private static long erasuresEnd(Cluster cluster, int number) {
        var partition = new TopicPartition(cluster.name(Topic.ERASURES), number);
        return requireNonNull(
                ProcessorGroup.ends(cluster.admin(), List.of(partition)).get(partition));
    }

    private static Map<String, Object> settings(Cluster cluster, Options options) {
        var settings = new HashMap<String, Object>();
        Cluster.producerDefaults().forEach((name, value) -> settings.put("producer." + name, value));
        settings.put("producer.transaction.timeout.ms", (int) TRANSACTION_TIMEOUT.toMillis());
        // Readers see nothing before the commit, which sends all that waits. Each earlier batch costs a compressor.
        settings.put("producer.linger.ms", 1000);
        if (options.live()) {
            // A commit has a batch for nearly every partition of every topic, and all must fit in the buffer.
            settings.put("producer.batch.size", 128 << 10);
        }
        settings.put("consumer.max.poll.records", options.live() ? 500 : 32);
        settings.put("consumer.fetch.max.bytes", 4 << 20);
        settings.put("consumer.session.timeout.ms", 10_000);
        int threads = threadsFor(
                Runtime.getRuntime().availableProcessors(), Runtime.getRuntime().maxMemory(), options.live());
        // A member learns by its heartbeat that others have come.
        boolean staysAlone = options.alone() && options.live() && threads == 1;
        settings.put("consumer.heartbeat.interval.ms", staysAlone ? 3_000 : options.live() ? 1_000 : 250);
        settings.put("receive.buffer.bytes", -1);
        settings.put("retry.backoff.ms", 20);
        // The heartbeat thread wakes this often, also when all is idle.
        settings.put("consumer.retry.backoff.ms", staysAlone ? 500 : 100);
        settings.put("enable.metrics.push", false);
        // A record ends the wait at once. A commit that is not due yet may be this much later.
        settings.put(StreamsConfig.POLL_MS_CONFIG, options.live() ? 200 : 100);

        // Live input is committed sooner, by CommitPace.
        settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, options.live() ? 5000 : 1000);

        // The result does not depend on the order of the two inputs, so a task never waits for the other one.
        settings.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
        settings.put("buffered.records.per.partition", options.live() ? 250 : 16);
        settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        // Without this, each crash wipes the stores and reads their whole changelog.
        settings.put("enable.transactional.statestores", true);
        settings.put("statestore.uncommitted.max.bytes", 16 << 20);
        settings.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, StoreTuning.class);
        settings.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, options.standbyReplicas());
        settings.put(
                StreamsConfig.REPLICATION_FACTOR_CONFIG,
                options.replication() == null ? -1 : (int) options.replication());
        settings.put(
                StreamsConfig.NUM_STREAM_THREADS_CONFIG,
                Math.min(threads, cluster.partitionCount(Topic.ROLLOUT_EVENTS)));
        settings.put("processing.exception.handler.global.enabled", true);
        // Streams would count a pause of the process. The watchdog does its job, and counts none.
        settings.put(StreamsConfig.TASK_TIMEOUT_MS_CONFIG, Long.MAX_VALUE / 2);
        cluster.connection().kafkaSettings().forEach((name, value) -> {
            // A setting for all clients must not lose to a default for one of them.
            settings.remove("producer." + name);
            settings.remove("consumer." + name);
        });
        settings.putAll(cluster.connection().kafkaSettings());
        ClientMetrics.addTo(settings);
        settings.merge(
                "consumer.interceptor.classes", CommitPace.Fetches.class.getName(), (named, own) -> named + "," + own);
        settings.put(
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, cluster.connection().bootstrapServers());
        settings.put(
                StreamsConfig.CLIENT_ID_CONFIG,
                ProcessorGroup.clientId(settings.getOrDefault(StreamsConfig.CLIENT_ID_CONFIG, cluster.applicationId())
                        .toString()));
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, cluster.applicationId());
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, options.stateDir().toString());
        return settings;
    }

    /** Each thread commits on its own, so where latency counts, half the cores are left to the broker and the shipper. */
    static int threadsFor(int cores, long heapBytes, boolean live) {
        return (int) Math.max(1, Math.min(heapBytes / HEAP_PER_THREAD, live ? cores / 2 : cores));
    }

    /** Throws if the processor has stopped for good. */
    public void check() {
        if (strikes.hasTimedOut()) {
            throw new Failure(
                    "one record took longer than a transaction may. Start turnlog again: the third time, that record's thread is quarantined and the others go on");
        }
        Throwable error = failure.get();
        if (error != null || streams.state() == KafkaStreams.State.ERROR) {
            Throwable cause = error;
            while (cause != null && cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw new Failure("the processor cannot go on: " + cause, error);
        }
    }

    public boolean isRestoring() {
        return streams.state() == KafkaStreams.State.REBALANCING && !restoringUntil.hasPassed();
    }

    /** The input partitions that this instance works on. */
    public Set<TopicPartition> assigned() {
        return streams.metadataForLocalThreads().stream()
                .flatMap(thread -> thread.activeTasks().stream())
                .flatMap(task -> task.topicPartitions().stream())
                // Its transaction markers would look like input that waits for ever.
                .filter(partition -> !partition.topic().equals(control))
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
                .withTimeout(Duration.ofSeconds(strikes.hasTimedOut() ? 1 : 20)));
        Utils.closeQuietly(strikes, "the count of failed records");
    }
}
