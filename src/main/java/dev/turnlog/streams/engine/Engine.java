package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.rules.ReplyPattern;
import java.util.List;

/**
 * The work for one input record, in stages: {@link #apply} changes the thread's rows, and {@link #publish} must follow
 * before the next record is taken.
 */
public final class Engine {
    private final ByteStore store;
    private final EngineOutput output;
    private final ReplyPattern replies;

    public Engine(ByteStore store, EngineOutput output, ReplyPattern replies) {
        this.store = store;
        this.output = output;
        this.replies = replies;
    }

    /** Runs all stages, for a caller that has no topology. */
    public void accept(Input input) {
        ThreadUpdate thread = ThreadUpdate.live(input.threadId(), store, output);
        apply(thread, input);
        publish(thread);
        // With no transaction to keep short, long work is done at once.
        thread.memory = new WorkInProgress();
        while (thread.state.isUnfinished()) {
            if (thread.state.storing != null) {
                continueStoring(thread);
            }
            publish(thread);
        }
    }

    /** Does a piece of the work on a large snapshot. */
    void continueStoring(ThreadUpdate thread) {
        requireNonNull(thread.memory)
                .advance(thread, () -> SnapshotStoring.inSteps(thread, requireNonNull(thread.state.storing), replies));
    }

    void apply(ThreadUpdate thread, Input input) {
        if (input instanceof RolloutRange range) {
            assemble(thread, range);
        } else if (input instanceof SnapshotChunk chunk) {
            collect(thread, chunk);
        } else if (input instanceof Title title) {
            title.addTo(thread.state.titles);
            thread.send(Topic.RECEIPTS, title.receiptKey(), title.receipt());
            thread.endsChange = true;
        }
    }

    /** Adds a range's lines to the thread's native messages. */
    private void assemble(ThreadUpdate thread, RolloutRange range) {
        String id = range.generation().id();
        GenerationState generation = thread.generation(id, range.generation());
        var parked = new ParkedRanges(thread, id);
        if (thread.state.isStopped()) {
            // The shipper still needs its receipts. Without them it would hold back the other threads of its host.
            new RangeIntake(
                            generation.accepted,
                            (bytes, from, to, offset, checksum) ->
                                    thread.output.count(EngineOutput.Fate.HELD, to - from),
                            parked,
                            thread.output::count)
                    .accept(range);
        } else {
            var entries = new NativeEntries(thread, id);
            var facts = new StoredFacts(thread, id);
            var lines = new LineSplitter(
                    thread, id, generation.line, new LineApplier(thread, generation, entries, facts, replies));
            thread.endsChange = new RangeIntake(generation.accepted, lines, parked, thread.output::count).accept(range);
            if (thread.endsChange) {
                lines.endOfFile();
            }
            List<EntryEdit> edits = entries.flush();
            FactEdits factEdits = facts.flush();
            if (id.equals(thread.state.current)) {
                thread.edits = edits;
                thread.factEdits = factEdits;
                if (thread.lastMerge != null) {
                    edits.forEach(thread.lastMerge::edit);
                }
            }
        }
        thread.save(id, generation);
        thread.send(Topic.RECEIPTS, thread.id + "/" + id, generation.receipt(thread.id));
    }

    /** Keeps a snapshot's chunk, and stores the snapshot's messages once it is whole. */
    private void collect(ThreadUpdate thread, SnapshotChunk chunk) {
        if (thread.state.isStopped()) {
            thread.output.count(EngineOutput.Fate.HELD, chunk.bytes().remaining());
        } else {
            new SnapshotIntake(thread, replies).accept(chunk);
        }
    }

    /** Merges the thread if that is due, and sends what has changed. */
    static void publish(ThreadUpdate thread) {
        if (thread.state.storing == null) {
            new Publisher(thread).publish();
        }
        thread.edits = List.of();
        thread.factEdits = null;
        thread.endsChange = false;
        thread.save();
    }
}
