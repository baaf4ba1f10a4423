package dev.turnlog.streams;

import dev.turnlog.records.Topic;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Hands the records of one topic to its partition's {@link Task}, and asks for a commit when one is due. */
final class Stage extends ContextualProcessor<String, byte[], String, byte[]> {

    private final Topic topic;
    private final HistoryTopology.Setup setup;
    private final Map<Integer, Task> tasks;
    private @Nullable Cancellable timer;

    Stage(Topic topic, HistoryTopology.Setup setup, Map<Integer, Task> tasks) {
        this.topic = topic;
        this.setup = setup;
        this.tasks = tasks;
    }

    /** Streams also calls this after a transaction has failed, and then the store is back where it last committed. */
    @Override
    public void init(ProcessorContext<String, byte[]> context) {
        super.init(context);
        timer = null;
        close();
    }

    @Override
    public void process(Record<String, byte[]> record) {
        boolean wasStep = tasks.computeIfAbsent(context().taskId().partition(), partition -> new Task(setup, context()))
                .take(topic, record);
        CommitPace.OF_THREAD.get().processed(context().currentSystemTimeMs());
        commitIfDue(context().currentSystemTimeMs());
        if (!setup.pacesCommits() && wasStep) {
            // The next step can be read only once this one is committed.
            context().commit();
        }
    }

    /** The timer runs only while there is something to commit, since Streams commits a task whose timer has run. */
    private void commitIfDue(long now) {
        CommitPace pace = CommitPace.OF_THREAD.get();
        if (setup.pacesCommits() ? pace.isDue(now) : pace.hasRunDry(now)) {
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
    public void close() {
        Task ended = tasks.remove(context().taskId().partition());
        if (ended != null) {
            ended.close();
        }
    }
}
