package dev.turnlog.streams.topology;

import dev.turnlog.streams.engine.Engine;
import dev.turnlog.streams.engine.ThreadUpdate;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;

/** The last stage. It merges a thread that an earlier stage has changed, and sends the difference. */
final class PublishStage implements Processor<String, ThreadUpdate, String, Object> {
    @Override
    public void process(Record<String, ThreadUpdate> record) {
        Engine.publish(record.value());
    }
}
