package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Labels;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.engine.EngineOutput;
import dev.turnlog.streams.engine.Eraser;
import dev.turnlog.streams.engine.GuardedEngine;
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
        GuardedEngine engine = intake(record.timestamp());
        long copyOf = Labels.copyOf(record.headers());
        if (copyOf >= 0 && new Eraser(engine).hasSeen(copyOf)) {
            setup.counters().read(EngineOutput.Fate.DUPLICATE).add(record.value().length);
            return;
        }
        engine.take(inputOf(topic, record))
                .ifPresent(thread -> context().forward(record.withValue(thread), HistoryTopology.PUBLISH));
    }
}
