package dev.turnlog.engine;

import dev.turnlog.engine.jobs.Jobs;
import dev.turnlog.engine.store.ByteStore;
import dev.turnlog.engine.store.MemoryStore;
import dev.turnlog.engine.store.ThreadState;
import dev.turnlog.engine.thread.ThreadMemory;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.model.View;
import dev.turnlog.records.Control;
import dev.turnlog.records.Control.RebuildRequest;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Input;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.InputTopics;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Script;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One partition's engine with no Kafka. A test takes a rebuild's steps one at a time, with live input between them. */
final class Partition implements TaskContext, Attempts {
    final MemoryStore store = new MemoryStore();
    final Output output = new Output();
    final InputTopics input = new InputTopics();
    final List<Throwable> faults = new ArrayList<>();
    final List<String> reads = new ArrayList<>();

    /** A write to a store key that this matches throws, as a fault in a rule would at that point. */
    Predicate<String> failing = key -> false;

    ReplyPattern replies = ReplyPattern.NONE;

    boolean overdue;
    long time;

    /** Whether a rebuild's step goes on after a piece of its work. */
    BooleanSupplier hasTime = () -> false;

    Predicate<String> exhausting = name -> false;

    /** The names of work that has failed before. */
    final Set<String> struck = new HashSet<>();

    ThreadMemory memory = new ThreadMemory(100 << 20);

    private GuardedEngine engine;
    private Jobs jobs;

    /** As when the process is killed between two transactions. */
    void forgetMemory() {
        engine = null;
    }

    /** As after a restart with other rules. */
    void useReplies(ReplyPattern pattern) {
        replies = pattern;
        forgetMemory();
    }

    /** Takes the step that waits under a key, and returns whether there was one. */
    private boolean step(String key) {
        byte[] step = output.table(Topic.CONTROL).remove(key);
        if (step != null) {
            jobs().take(Codec.decode(step, Control.class), () -> false);
        }
        return step != null;
    }

    boolean step(Script thread) {
        return step(thread.id + "/step");
    }

    @Override
    public boolean isOverdue() {
        return overdue;
    }

    @Override
    public void forgive(Predicate<String> names) {
        struck.removeIf(names);
    }

    @Override
    public Attempts attempts() {
        return this;
    }

    @Override
    public boolean isOverdue(long millis) {
        return false;
    }

    @Override
    public String run(String name, Runnable work) {
        if (exhausting.test(name)) {
            return "the memory";
        }
        work.run();
        return null;
    }

    Jobs jobs() {
        if (engine != null) {
            return jobs;
        }
        var watched = new ByteStore() {
            @Override
            public byte[] get(String key) {
                reads.add(key);
                return store.get(key);
            }

            @Override
            public void put(String key, byte[] value) {
                if (failing.test(key)) {
                    throw new IllegalStateException("the text of a secret");
                }
                store.put(key, value);
            }

            @Override
            public void scan(String from, String to, Visitor visitor) {
                store.scan(from, to, visitor);
            }
        };
        engine = new GuardedEngine(watched, output, memory, replies, this);
        jobs = new Jobs(engine, () -> input);
        return jobs;
    }

    Partition send(List<Input> inputs) {
        inputs.forEach(each -> take(input.add(each.topic(), each.key(), Codec.encode(each))));
        return this;
    }

    InputRecord take(InputRecord record) {
        jobs();
        engine.take(record);
        return record;
    }

    /** Returns whether the partition is still busy. */
    boolean control(Control control) {
        jobs().take(control, hasTime);
        return output.read(Topic.STATUS, "!0/rebuild", StatusRecord.PartitionStatus.class)
                .busy();
    }

    Partition take(Erasure erasure) {
        jobs().eraser.take(input.add(Topic.ERASURES, erasure.threadId(), Codec.encode(erasure)));
        return this;
    }

    /** Takes the erasures' step that waits, and returns whether there was one. */
    boolean wipeStep() {
        return step("!0/erasure-step");
    }

    /** Begins an erasure, and takes all its steps. */
    Partition begin(Erasure erasure) {
        take(erasure);
        for (boolean more = true; more; ) {
            more = wipeStep();
        }
        return this;
    }

    /** Marks an erasure as done for all input so far. */
    Partition finish(Erasure erasure) {
        return take(erasure.doneUpTo(
                input.end(Topic.ROLLOUT_EVENTS).orElseThrow(),
                input.end(Topic.SNAPSHOTS).orElseThrow()));
    }

    Partition erase(Erasure erasure) {
        return begin(erasure).finish(erasure);
    }

    boolean step() {
        byte[] step = output.table(Topic.CONTROL).get("!0/step");
        return step != null && control(Codec.decode(step, Control.class));
    }

    Partition rebuild(RebuildRequest request) {
        for (boolean busy = control(request); busy; ) {
            busy = step();
        }
        return this;
    }

    /** Makes a thread look as if the first release had assembled it. */
    void outdate(String threadId) {
        ThreadState state = ThreadState.decode(store.get(threadId));
        forgetMemory();
        state.rules = 1;
        store.put(threadId, Codec.encode(state));
    }

    List<String> keys() {
        var keys = new ArrayList<String>();
        store.scan("", "~", (key, value) -> keys.add(key));
        return keys;
    }

    Export export(Script rollout) {
        return output.export(rollout.id, View.CANONICAL);
    }

    List<String> troubles() {
        return output.table(Topic.STATUS).values().stream()
                .map(value -> Codec.decode(value, StatusRecord.class))
                .flatMap(record -> record instanceof StatusRecord.ThreadTrouble trouble
                        ? Stream.of(trouble.threadId() + " " + trouble.kind().code())
                        : Stream.empty())
                .toList();
    }

    @Override
    public long time() {
        return time;
    }

    @Override
    public int partition() {
        return 0;
    }

    @Override
    public boolean owns(String threadId) {
        return true;
    }

    @Override
    public String nameOf(Topic topic) {
        return topic.suffix();
    }

    @Override
    public void rethrowOrLog(String threadId, Throwable fault) {
        faults.add(fault);
    }
}
