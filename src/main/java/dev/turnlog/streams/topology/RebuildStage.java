package dev.turnlog.streams.topology;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Control;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.streams.engine.EngineOutput;
import dev.turnlog.streams.engine.Rebuilder;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The stage that takes the control topic. It runs one step of a rebuild for each record, and has that committed at once. */
final class RebuildStage extends Stage<byte[]> {
    /** The partitions that this stream thread is rebuilding. They share its time for a round of steps. */
    private static final ThreadLocal<Set<RebuildStage>> BUSY = ThreadLocal.withInitial(HashSet::new);

    private @Nullable ReopenedInput input;
    private Set<RebuildStage> busy = new HashSet<>();

    RebuildStage(HistoryTopology.Setup setup) {
        super(setup);
    }

    @Override
    public void process(Record<String, byte[]> record) {
        Control control = decode(record.value());
        if (control == null) {
            return;
        }
        if (input == null) {
            input = setup.input().apply(partition());
            busy = BUSY.get();
            busy.add(this);
        }
        long deadline = System.nanoTime() + setup.rebuildRound().toNanos() / busy.size();
        Record<String, byte[]> now = record.withTimestamp(context().currentSystemTimeMs());
        var rebuilder = new Rebuilder(
                engine(now.timestamp()),
                input,
                thread -> context().forward(now.withValue(thread), HistoryTopology.PUBLISH),
                () -> System.nanoTime() - deadline < 0);
        if (!rebuilder.accept(control)) {
            close();
        }
        // The next step can be read only once this one is committed.
        context().commit();
    }

    private @Nullable Control decode(byte @Nullable [] value) {
        try {
            return value == null ? null : Codec.decode(value, Control.class);
        } catch (Failure foreign) {
            LoggerFactory.getLogger(RebuildStage.class)
                    .warn("a record of the control topic is skipped: {}", foreign.getMessage());
            setup.counters().read(EngineOutput.Fate.UNREADABLE).add(requireNonNull(value).length);
            return null;
        }
    }

    @Override
    public void close() {
        busy.remove(this);
        if (input != null) {
            input.close();
            input = null;
        }
    }
}
