package dev.turnlog.streams.topology;

import dev.turnlog.streams.engine.ThreadUpdate;
import org.apache.kafka.streams.processor.api.Record;

/** The last stage. It merges a thread that an earlier stage has changed, and sends the difference. */
final class PublishStage extends Stage<ThreadUpdate> {
    PublishStage(HistoryTopology.Setup setup) {
        super(setup);
    }

    @Override
    public void process(Record<String, ThreadUpdate> record) {
        engine(record.timestamp()).publish(record.value());
    }
}
