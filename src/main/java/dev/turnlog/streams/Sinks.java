package dev.turnlog.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Limits;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Forwards the engine's output to a topic's sink, which must be a child of the stage that is running. */
final class Sinks implements EngineOutput {
    private final ProcessorContext<String, byte[]> context;
    private final Counters counters;

    /** The time that the output gets. */
    long timestamp;

    Sinks(ProcessorContext<String, byte[]> context, Counters counters) {
        this.context = context;
        this.counters = counters;
    }

    @Override
    public void send(Topic topic, String key, byte @Nullable [] value) {
        forward(topic, new Record<>(key, value, timestamp));
    }

    @Override
    public void send(Topic topic, String key, byte @Nullable [] value, TextHeader label) {
        var record = new Record<>(key, value, timestamp);
        record.headers().add(label.name(), label.value().getBytes(UTF_8));
        forward(topic, record);
    }

    /** Past this size Kafka would stop the whole processor, while an exception here stops one thread. */
    static void requireFits(byte @Nullable [] value) {
        if (value != null && value.length > Limits.VALUE_BYTES) {
            throw new IllegalStateException("a value of " + value.length + " bytes is too large for a record");
        }
    }

    private void forward(Topic topic, Record<String, byte[]> record) {
        requireFits(record.value());
        counters.sent(topic).add(record.value() == null ? 0 : record.value().length);
        context.forward(record, topic.suffix());
    }

    @Override
    public void count(Fate fate, long bytes) {
        counters.read(fate).add(bytes);
    }
}
