package dev.turnlog.streams.topology;

import dev.turnlog.records.Topic;
import dev.turnlog.streams.engine.EngineOutput;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Forwards the engine's output to a topic's sink, which must be a child of the stage that is running. */
record Sinks(ProcessorContext<String, Object> context, long timestamp, Counters counters) implements EngineOutput {
    @Override
    public void send(Topic topic, String key, byte @Nullable [] value) {
        counters.sent(topic).add(value == null ? 0 : value.length);
        context.forward(new Record<>(key, value, timestamp), topic.suffix());
    }

    @Override
    public void count(Fate fate, long bytes) {
        counters.read(fate).add(bytes);
    }
}
