package dev.turnlog.streams.engine;

import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.ReplyPattern;

/** The whole job for one input record. */
public final class Engine {
    private final ByteStore rows;
    private final EngineOutput output;
    private final ReplyPattern replies;

    public Engine(ByteStore rows, EngineOutput output, ReplyPattern replies) {
        this.rows = rows;
        this.output = output;
        this.replies = replies;
    }

    public void accept(Input input) {
        var thread = new ThreadUpdate(input.threadId(), rows, output);
        var publisher = new Publisher(thread);
        if (input instanceof RolloutRange range) {
            range(range, thread, publisher);
        } else if (input instanceof SnapshotChunk chunk) {
            if (new SnapshotIntake(thread, replies).accept(chunk)) {
                thread.state.stale = true;
                publisher.settle();
            }
        } else if (input instanceof Title title) {
            title.addTo(thread.state.titles);
            output.send(Topic.RECEIPTS, title.receiptKey(), Codec.encode(title.receipt()));
            publisher.settle();
        }
        thread.save();
    }

    private void range(RolloutRange range, ThreadUpdate thread, Publisher publisher) {
        String id = range.generation().id();
        GenerationState generation = thread.generation(id, range.generation());
        var table = new NativeEntries(thread, id);
        boolean atEnd = new RangeIntake(thread, generation, table, replies).accept(range);
        publisher.changed(id, table.flush());
        thread.save(id, generation);
        thread.send(Topic.RECEIPTS, "/" + id, generation.progress(thread.id));
        if (atEnd) {
            publisher.settle();
        }
    }
}
