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
    private final Rows rows;
    private final Outlet outlet;
    private final ReplyPattern replies;

    public Engine(Rows rows, Outlet outlet, ReplyPattern replies) {
        this.rows = rows;
        this.outlet = outlet;
        this.replies = replies;
    }

    public void accept(Input input) {
        var thread = new ThreadRows(input.threadId(), rows, outlet);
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
            outlet.send(Topic.FILES, title.receiptKey(), Codec.encode(title.receipt()));
            publisher.settle();
        }
        thread.save();
    }

    private void range(RolloutRange range, ThreadRows thread, Publisher publisher) {
        String id = range.generation().id();
        GenerationState generation = thread.generation(id, range.generation());
        var table = new NativeTable(thread, id);
        boolean atEnd = new RangeIntake(thread, generation, table, replies).accept(range);
        publisher.changed(id, table.flush());
        thread.save(id, generation);
        thread.send(Topic.FILES, "/" + id, generation.progress(thread.id));
        if (atEnd) {
            publisher.settle();
        }
    }
}
