package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Failure;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.streams.engine.Engine;
import dev.turnlog.streams.engine.EngineOutput;
import dev.turnlog.streams.engine.ThreadUpdate;
import dev.turnlog.support.Limits;
import java.nio.ByteBuffer;
import java.util.function.BiFunction;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;

/**
 * A stage that takes the records of one input topic. It has the engine apply each to the store, and hands the thread on to
 * {@link PublishStage}. A record that turnlog did not write goes to the dead letters.
 */
final class IntakeStage extends ContextualProcessor<String, byte[], String, Object> {
    private final Topic topic;
    private final BiFunction<Engine, Input, ThreadUpdate> work;
    private final HistoryTopology.Setup setup;

    IntakeStage(Topic topic, BiFunction<Engine, Input, ThreadUpdate> work, HistoryTopology.Setup setup) {
        this.topic = topic;
        this.work = work;
        this.setup = setup;
    }

    @Override
    public void process(Record<String, byte[]> record) {
        if (record.value() == null) {
            // A shipper has deleted a snapshot that a newer one replaced.
            return;
        }
        var output = new Sinks(context(), record.timestamp(), setup.counters());
        Input input;
        try {
            input = checked(Codec.decode(record.value(), Input.class));
        } catch (Failure foreign) {
            refuse(record.value(), String.valueOf(foreign.getMessage()), output);
            return;
        }
        var store = new CountedStore(context().getStateStore(HistoryTopology.STORE), setup.counters());
        context()
                .forward(
                        record.withValue(work.apply(new Engine(store, output, setup.replies()), input)),
                        HistoryTopology.PUBLISH);
    }

    private Input checked(Input input) {
        if (!Limits.isThreadId(input.threadId())
                || input.topic() != topic
                || Cluster.partitionOf(input.threadId(), setup.partitions())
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
}
