package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Failure;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.streams.engine.ByteStore;
import dev.turnlog.streams.engine.Engine;
import dev.turnlog.streams.engine.EngineOutput;
import dev.turnlog.support.Limits;
import java.nio.ByteBuffer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** Hands each input record to the engine. */
final class ThreadProcessor extends ContextualProcessor<String, byte[], String, byte[]> {
    private final int partitions;
    private final ReplyPattern replies;
    private final Counters counters;

    ThreadProcessor(int partitions, ReplyPattern replies, Counters counters) {
        this.partitions = partitions;
        this.replies = replies;
        this.counters = counters;
    }

    @Override
    public void process(Record<String, byte[]> record) {
        if (record.value() == null) {
            // A shipper has deleted a snapshot that a newer one replaced.
            return;
        }
        var output = new Sinks(record.timestamp());
        Input input;
        try {
            input = checked(Codec.decode(record.value(), Input.class));
        } catch (Failure foreign) {
            refuse(record.value(), String.valueOf(foreign.getMessage()), output);
            return;
        }
        new Engine(new CountedStore(context().getStateStore(HistoryTopology.STORE), counters), output, replies)
                .accept(input);
    }

    private Input checked(Input input) {
        if (!Limits.isThreadId(input.threadId())
                || Cluster.partitionOf(input.threadId(), partitions)
                        != context().taskId().partition()) {
            throw new Failure("the record is not on its thread's partition");
        }
        if (input instanceof RolloutRange range
                && (range.offset() < 0 || range.bytes().remaining() > Limits.CHUNK_BYTES)) {
            throw new Failure("the range's offset or size is out of bounds");
        }
        return input;
    }

    private void refuse(byte[] value, String cause, EngineOutput output) {
        var source = context().recordMetadata().orElseThrow();
        var letter = new DeadLetter(
                null,
                null,
                "",
                "topic " + source.topic() + ", partition " + source.partition(),
                source.offset(),
                value.length,
                cause,
                value.length <= DeadLetter.KEPT_BYTES ? ByteBuffer.wrap(value) : null);
        output.count(EngineOutput.Fate.UNREADABLE, value.length);
        output.send(Topic.DEAD_LETTERS, letter.key(), Codec.encode(letter));
    }

    private final class Sinks implements EngineOutput {
        private final long timestamp;

        Sinks(long timestamp) {
            this.timestamp = timestamp;
        }

        @Override
        public void send(Topic topic, String key, byte @Nullable [] value) {
            counters.sent(topic).add(value == null ? 0 : value.length);
            context().forward(new Record<>(key, value, timestamp), topic.suffix());
        }

        @Override
        public void count(Fate fate, long bytes) {
            counters.read(fate).add(bytes);
        }
    }

    private record CountedStore(KeyValueStore<String, byte[]> store, Counters counters) implements ByteStore {
        @Override
        public byte @Nullable [] get(String key) {
            byte[] value = store.get(key);
            counters.storeReads.add(value == null ? 0 : value.length);
            return value;
        }

        @Override
        public void put(String key, byte @Nullable [] value) {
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
