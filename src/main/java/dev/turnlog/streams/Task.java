package dev.turnlog.streams;

import dev.turnlog.engine.Attempts;
import dev.turnlog.engine.GuardedEngine;
import dev.turnlog.engine.InputRecord;
import dev.turnlog.engine.TaskContext;
import dev.turnlog.engine.jobs.Jobs;
import dev.turnlog.engine.store.ByteStore;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TextHeaders;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Control;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Deadline;
import java.nio.ByteBuffer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One partition's engine, for as long as Streams runs its task without a failure. All stages of the task share it. */
final class Task implements TaskContext, AutoCloseable {
    private final HistoryTopology.Setup setup;
    private final ProcessorContext<String, byte[]> context;
    private final Sinks sinks;
    private final GuardedEngine engine;

    /** They are made at the first record, since a new store first takes all erasures so far, which sends records. */
    private @Nullable Jobs jobs;

    Task(HistoryTopology.Setup setup, ProcessorContext<String, byte[]> context) {
        this.setup = setup;
        this.context = context;
        this.sinks = new Sinks(context, setup.counters());
        var store = new TaskStore(context.getStateStore(HistoryTopology.STORE), setup.counters());
        this.engine = new GuardedEngine(store, sinks, setup.memory(), setup.replies(), this);
    }

    /** Returns whether the record was a step of a job. */
    boolean take(Topic topic, Record<String, byte[]> record) {
        if (record.value() == null) {
            // A newer snapshot has replaced this one.
            return false;
        }
        // The output has the input's time, which the broker has accepted. It may refuse that of this machine's clock.
        sinks.timestamp = record.timestamp();
        if (jobs == null) {
            jobs = new Jobs(engine, () -> setup.input().apply(partition()));
        }
        long offset = context.recordMetadata().orElseThrow().offset();
        var input = new InputRecord(
                topic, partition(), offset, record.timestamp(), record.key(), ByteBuffer.wrap(record.value()));
        long copyOf = TextHeaders.copyOf(record.headers());
        if (topic == Topic.CONTROL) {
            return step(jobs, record.value());
        } else if (topic == Topic.ERASURES) {
            jobs.eraser.take(input);
        } else if (copyOf >= 0 && jobs.eraser.hasSeen(copyOf)) {
            sinks.count(EngineOutput.Fate.DUPLICATE, record.value().length);
        } else {
            engine.take(input);
        }
        return false;
    }

    private boolean step(Jobs runner, byte[] value) {
        Control control;
        try {
            control = Codec.decode(value, Control.class);
        } catch (Failure foreign) {
            LoggerFactory.getLogger(Task.class)
                    .warn("a record of the control topic is skipped: {}", foreign.getMessage());
            sinks.count(EngineOutput.Fate.UNREADABLE, value.length);
            return false;
        }
        Deadline end = Deadline.after(setup.stepTime());
        return runner.take(control, () -> !end.hasPassed());
    }

    @Override
    public int partition() {
        return context.taskId().partition();
    }

    @Override
    public boolean owns(String threadId) {
        return Cluster.partitionOf(threadId, setup.partitions()) == partition();
    }

    @Override
    public String nameOf(Topic topic) {
        return setup.names().apply(topic);
    }

    @Override
    public long time() {
        return sinks.timestamp;
    }

    /** Streams reads the clock once for each run of records that it gives a task, and commits only between such runs. */
    @Override
    public boolean isOverdue() {
        return setup.attempts().isOverdue(System.currentTimeMillis() - context.currentSystemTimeMs());
    }

    @Override
    public Attempts attempts() {
        return setup.attempts();
    }

    @Override
    public void rethrowOrLog(String threadId, Throwable fault) {
        if (fault instanceof KafkaException ofKafka) {
            throw ofKafka;
        }
        LoggerFactory.getLogger(Task.class).error("a record of thread {} made a rule fail", threadId, fault);
    }

    @Override
    public void close() {
        engine.threads.close();
        if (jobs != null) {
            jobs.close();
        }
    }

    /** A task's state store as the engine sees it, with each read and write counted. */
    private record TaskStore(KeyValueStore<String, byte[]> store, Counters counters) implements ByteStore {
        @Override
        public byte @Nullable [] get(String key) {
            byte[] value = store.get(key);
            counters.storeReads.add(value == null ? 0 : value.length);
            return value;
        }

        @Override
        public void put(String key, byte @Nullable [] value) {
            Sinks.requireFits(value);
            counters.storeWrites.add(value == null ? 0 : value.length);
            store.put(key, value);
        }

        @Override
        public void scan(String from, String to, Visitor visitor) {
            try (KeyValueIterator<String, byte[]> rows = store.range(from, to)) {
                for (boolean more = true; more && rows.hasNext(); ) {
                    KeyValue<String, byte[]> row = rows.next();
                    counters.storeReads.add(row.value.length);
                    more = visitor.visit(row.key, row.value);
                }
            }
        }
    }
}
