package dev.turnlog.streams.topology;

import dev.turnlog.records.Topic;
import dev.turnlog.streams.engine.InputRecord;
import java.nio.ByteBuffer;
import org.apache.kafka.streams.processor.api.Record;

/** A stage that applies the records of one input topic to the store, and hands each thread on to {@link PublishStage}. */
final class IntakeStage extends Stage<byte[]> {
    private final Topic topic;

    IntakeStage(Topic topic, HistoryTopology.Setup setup) {
        super(setup);
        this.topic = topic;
    }

    @Override
    public void process(Record<String, byte[]> record) {
        if (record.value() == null) {
            // A shipper has deleted a snapshot that a newer one replaced.
            return;
        }
        long offset = context().recordMetadata().orElseThrow().offset();
        engine(record.timestamp())
                .take(new InputRecord(topic, partition(), offset, record.key(), ByteBuffer.wrap(record.value())))
                .ifPresent(thread -> context().forward(record.withValue(thread), HistoryTopology.PUBLISH));
    }
}
