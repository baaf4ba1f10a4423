package dev.turnlog.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.records.Label;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.engine.EngineOutput;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Forwards the engine's output to a topic's sink, which must be a child of the stage that is running. */
record Sinks(ProcessorContext<String, Object> context, long timestamp, Counters counters) implements EngineOutput {
    @Override
    public void send(Topic topic, String key, byte @Nullable [] value) {
        forward(topic, new Record<>(key, value, timestamp));
    }

    @Override
    public void send(Topic topic, String key, byte @Nullable [] value, Label label) {
        var record = new Record<>(key, value, timestamp);
        record.headers().add(label.name(), label.value().getBytes(UTF_8));
        forward(topic, record);
    }

    private void forward(Topic topic, Record<String, byte[]> record) {
        counters.sent(topic).add(record.value() == null ? 0 : record.value().length);
        context.forward(record, topic.suffix());
    }

    @Override
    public void count(Fate fate, long bytes) {
        counters.read(fate).add(bytes);
    }
}
