package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Labels;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.engine.EngineOutput;
import dev.turnlog.streams.engine.Eraser;
import dev.turnlog.streams.engine.GuardedEngine;
import java.time.Duration;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** A stage that applies the records of one input topic to the store, and hands each thread on to {@link PublishStage}. */
final class IntakeStage extends Stage<byte[]> {
    /** One transaction holds the work of all of a stream thread's tasks. */
    private static final ThreadLocal<CommitPace> PACE = ThreadLocal.withInitial(CommitPace::new);

    private final Topic topic;
    private @Nullable Cancellable timer;

    IntakeStage(Topic topic, HistoryTopology.Setup setup) {
        super(setup);
        this.topic = topic;
    }

    /** The timer runs only while there is something to commit, since Streams commits a task whose timer has run. */
    private void commitIfDue(long now) {
        CommitPace pace = PACE.get();
        if (pace.isDue(now)) {
            context().commit();
        }
        if (pace.hasUncommitted() && timer == null) {
            timer = context().schedule(Duration.ofMillis(1), PunctuationType.WALL_CLOCK_TIME, this::commitIfDue);
        } else if (!pace.hasUncommitted() && timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    @Override
    public void process(Record<String, byte[]> record) {
        if (setup.pacesCommits()) {
            REBUILD_PACE
                    .get()
                    .inputCame(
                            System.nanoTime(), Duration.ofMillis(context().currentSystemTimeMs() - record.timestamp()));
            PACE.get().processed(record.timestamp(), context().currentSystemTimeMs());
            commitIfDue(context().currentSystemTimeMs());
        }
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
