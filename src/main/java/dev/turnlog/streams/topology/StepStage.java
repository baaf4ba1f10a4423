package dev.turnlog.streams.topology;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Control;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.streams.engine.EngineOutput;
import dev.turnlog.streams.engine.Eraser;
import dev.turnlog.streams.engine.GuardedEngine;
import dev.turnlog.streams.engine.Rebuilder;
import dev.turnlog.streams.engine.ThreadUpdate;
import dev.turnlog.streams.engine.UnfinishedThreads;
import dev.turnlog.streams.engine.WorkInProgress;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The stage that takes the control topic. Each record is one step of long work, which it has committed at once. */
final class StepStage extends Stage<byte[]> {
    /** The partitions that this stream thread is rebuilding. They share its time for a round of steps. */
    private static final ThreadLocal<Set<StepStage>> REBUILDING = ThreadLocal.withInitial(HashSet::new);

    private @Nullable ReopenedInput input;
    private Set<StepStage> rebuilding = new HashSet<>();
    private WorkInProgress ofThread = new WorkInProgress();
    private WorkInProgress ofRebuild = new WorkInProgress();

    StepStage(HistoryTopology.Setup setup) {
        super(setup);
    }

    @Override
    public void process(Record<String, byte[]> record) {
        Control control = decode(record.value());
        if (control == null) {
            return;
        }
        // A rebuild reads the input too.
        GuardedEngine engine = intake(record.timestamp());
        // The output has the step's time, which the broker has accepted. It may refuse that of this machine's clock.
        Consumer<ThreadUpdate> publish = thread -> context().forward(record.withValue(thread), HistoryTopology.PUBLISH);
        if (control instanceof Control.ThreadStep step) {
            new UnfinishedThreads(engine, ofThread, publish, timeFor(1)).step(step);
        } else if (control instanceof Control.ErasureStep) {
            new Eraser(engine).step(timeFor(1));
        } else if (control instanceof Control.InputSeen seen) {
            new Eraser(engine).note(seen);
        } else if (!new Rebuilder(engine, input(), ofRebuild, publish, timeFor(rebuilding.size())).accept(control)) {
            endRebuild();
        }
        // The next step can be read only once this one is committed.
        context().commit();
    }

    private BooleanSupplier timeFor(int sharers) {
        long deadline = System.nanoTime() + setup.stepTime().toNanos() / sharers;
        return () -> System.nanoTime() - deadline < 0;
    }

    private ReopenedInput input() {
        if (input == null) {
            input = setup.input().apply(partition());
            rebuilding = REBUILDING.get();
            rebuilding.add(this);
        }
        return input;
    }

    private @Nullable Control decode(byte @Nullable [] value) {
        try {
            return value == null ? null : Codec.decode(value, Control.class);
        } catch (Failure foreign) {
            LoggerFactory.getLogger(StepStage.class)
                    .warn("a record of the control topic is skipped: {}", foreign.getMessage());
            setup.counters().read(EngineOutput.Fate.UNREADABLE).add(requireNonNull(value).length);
            return null;
        }
    }

    private void endRebuild() {
        ofRebuild = new WorkInProgress();
        rebuilding.remove(this);
        if (input != null) {
            input.close();
            input = null;
        }
    }

    /** Streams also calls this when a transaction has failed, and then the store is back where it last committed. */
    @Override
    public void close() {
        ofThread = new WorkInProgress();
        endRebuild();
    }
}
