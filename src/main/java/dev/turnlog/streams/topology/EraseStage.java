package dev.turnlog.streams.topology;

import dev.turnlog.records.Topic;
import dev.turnlog.streams.engine.Eraser;
import org.apache.kafka.streams.processor.api.Record;

/** The stage that takes the erasures. It closes a thread to input, and leaves deleting its rows to {@link StepStage}. */
final class EraseStage extends Stage<byte[]> {

    EraseStage(HistoryTopology.Setup setup) {
        super(setup);
    }

    @Override
    public void process(Record<String, byte[]> record) {
        if (record.value() != null) {
            new Eraser(intake(record.timestamp())).take(inputOf(Topic.ERASURES, record));
        }
    }
}
