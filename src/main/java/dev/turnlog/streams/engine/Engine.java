package dev.turnlog.streams.engine;

import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.rules.ReplyPattern;
import java.util.List;

/**
 * The work for one input record, in stages. Either {@code assemble} or {@code collect} takes the record, and
 * {@code publish} must follow before the next record is taken.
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
        publish(input instanceof SnapshotChunk chunk ? collect(chunk) : assemble(input));
    }

    /** Adds a range's lines to their thread's native messages, or gives the thread a title. */
    public ThreadUpdate assemble(Input input) {
        var thread = new ThreadUpdate(input.threadId(), store, output);
        if (input instanceof Title title) {
            title.addTo(thread.state.titles);
            thread.send(Topic.RECEIPTS, title.receiptKey(), title.receipt());
            thread.endsChange = true;
        } else {
            assemble((RolloutRange) input, thread);
        }
        return thread;
    }

    private void assemble(RolloutRange range, ThreadUpdate thread) {
        String id = range.generation().id();
        GenerationState generation = thread.generation(id, range.generation());
        var entries = new NativeEntries(thread, id);
        var lines =
                new LineSplitter(thread, id, generation.line, new LineApplier(thread, generation, entries, replies));
        thread.endsChange =
                new RangeIntake(generation.accepted, lines, new ParkedRanges(thread, id), output::count).accept(range);
        if (thread.endsChange) {
            lines.endOfFile();
        }
        List<EntryEdit> edits = entries.flush();
        thread.edits = id.equals(thread.state.current) ? edits : List.of();
        thread.put(StoreTables.GENERATIONS, id, generation);
        thread.send(Topic.RECEIPTS, thread.id + "/" + id, generation.receipt(thread.id));
    }

    /** Keeps a snapshot's chunk, and stores the snapshot's messages once it is whole. */
    public ThreadUpdate collect(SnapshotChunk chunk) {
        var thread = new ThreadUpdate(chunk.threadId(), store, output);
        thread.endsChange = new SnapshotIntake(thread, replies).accept(chunk);
        thread.state.stale |= thread.endsChange;
        return thread;
    }

    /** Merges the thread if that is due, and sends what has changed. */
    public static void publish(ThreadUpdate thread) {
        new Publisher(thread).publish();
        thread.save();
    }
}
