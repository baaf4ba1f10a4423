package dev.turnlog.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.model.View;
import dev.turnlog.records.Control.RebuildRequest;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Input;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that is too much for one transaction. Each record and each step here stands for one. */
class LongWorkTest {
    private final Partition partition = new Partition();
    private final Script large = Script.legacy(1).turns("a", "b");
    private final Script small = Script.legacy(2).turns("x");

    private Saved snapshot(int messages) {
        Saved saved = Saved.of(large, "b", "B");
        IntStream.range(0, messages).forEach(i -> saved.add("user", "m" + i, "{}"));
        return saved;
    }

    /** Takes all of the thread's steps, and returns the most writes that one made. */
    private int mostWritesOfAStep(int forgetAt) {
        var writes = new AtomicInteger();
        partition.failing = key -> writes.incrementAndGet() < 0;
        int most = 0;
        for (int step = 0; partition.step(large); step++) {
            most = Math.max(most, writes.getAndSet(0));
            if (step == forgetAt) {
                partition.forgetMemory();
            }
        }
        return most;
    }

    @Test
    void aLargeSnapshotIsStoredAndReplacedInBoundedStepsWhileOtherThreadsGoOn() {
        partition.send(Ranges.of(large).whole()).send(snapshot(51_000).chunks(1));
        assertThat(partition.output.table(Topic.STATUS)).containsOnlyKeys(large.id + "/unfinished");
        partition
                .send(Ranges.of(large.start().user("late")).whole())
                .send(Ranges.of(small).whole());
        assertThat(partition.export(small).texts()).containsExactly("x", "X");
        assertThat(partition.export(large).texts()).containsExactly("a", "A", "b", "B");

        assertThat(mostWritesOfAStep(70)).isBetween(1000, 3100);
        List<String> texts = partition.export(large).texts();
        assertThat(texts).hasSize(51_005).startsWith("a", "A", "b", "B", "m0").endsWith("m50999", "late");
        assertThat(partition.output.table(Topic.STATUS)).isEmpty();

        partition.output.sent.clear();
        partition.rebuild(RebuildRequest.ALL);
        assertThat(mostWritesOfAStep(-1)).isLessThan(10);
        assertThat(partition.output.news()).isEmpty();

        partition.send(snapshot(1).chunks(2));
        assertThat(partition.keys()).as("the former messages go in steps").hasSizeGreaterThan(200_000);
        assertThat(mostWritesOfAStep(20)).isBetween(1000, 3100);
        assertThat(partition.export(large)).isEqualTo(Rules.of(large, snapshot(1)));
        assertThat(partition.keys()).hasSizeLessThan(100);
        assertThat(partition.faults).isEmpty();
    }

    @Test
    void aSnapshotThatIsLargeOnlyAsATreeIsStoredInSteps() {
        Saved saved = new Saved(large.id);
        String tree = "{'crossConversation':{'a':[" + "{},".repeat(100_000) + "{}]}}";
        IntStream.range(0, 3).forEach(i -> saved.add("user", "m" + i, tree));
        partition.send(saved.chunks(1));
        assertThat(partition.output.table(Topic.STATUS)).containsOnlyKeys(large.id + "/unfinished");
        mostWritesOfAStep(-1);
        assertThat(partition.export(large).texts()).containsExactly("m0", "m1", "m2");
    }

    @Test
    void inputThatComesWhenTheTransactionIsOverdueWaitsAndKeepsItsOrder() {
        List<Input> lines = Ranges.of(large).lineByLine();
        partition.overdue = true;
        partition.send(lines.subList(0, 5)).step(large);
        assertThat(partition.output.table(Topic.RECEIPTS).keySet()).allMatch(key -> key.contains("/origin/"));
        partition.overdue = false;
        partition.send(lines.subList(5, lines.size()));
        mostWritesOfAStep(-1);
        assertThat(partition.export(large)).isEqualTo(Rules.of(large));
        assertThat(partition.output.fates).doesNotContainKeys(EngineOutput.Fate.DUPLICATE, EngineOutput.Fate.CONFLICT);
    }

    @Test
    void aStepThatWasLostIsSentAgainAtTheNextStart() {
        partition.overdue = true;
        partition.send(Ranges.of(large).whole()).output.table(Topic.CONTROL).clear();
        partition.overdue = false;
        partition.rebuild(RebuildRequest.OUTDATED);
        mostWritesOfAStep(-1);
        assertThat(partition.export(large)).isEqualTo(Rules.of(large));
    }

    @Test
    void aRecordThatKeepsExhaustingTheMemoryQuarantinesItsThreadUntilAReplay() {
        partition.exhausting = name -> name.equals(large.id + " 0 ROLLOUT_EVENTS 0");
        partition.send(Ranges.of(large).whole()).send(Ranges.of(small).whole());
        assertThat(partition.export(large).thread().at("/warnings/0/detail").asText())
                .contains("exhausted the memory three times", "replay --thread " + large.id);
        assertThat(partition.export(small)).isEqualTo(Rules.of(small));
        assertThat(partition.rebuild(RebuildRequest.of(large.id, false)).export(large))
                .isEqualTo(Rules.of(large));
    }

    @Test
    void anEntryThatIsNoMessageCostsItsSnapshotNoOther() {
        Saved saved = Saved.of(large, "a", "A").add("user", "x", "{'id':'%s'}".formatted("i".repeat(513)));
        saved.json.withArray("messages").addNull().add(7);
        saved.add("user", "b", "{}").add("assistant", "B", "{}").with("{'historySnapshotCount':7}");
        partition.send(Ranges.of(large).whole()).send(saved.chunks(1));
        assertThat(partition.export(large).sourced()).isEqualTo("snapshot a, snapshot A, snapshot b, snapshot B");
        assertThat(partition.export(large).warnings()).isEmpty();
        assertThat(partition.output.deadLetters())
                .extracting(DeadLetter::cause)
                .containsExactly(
                        "3 of the snapshot's messages cannot be used; the first is message 2: id is longer than 512 characters");
        assertThat(partition.send(Saved.of(large, "a", "A").chunks(2)).output.deadLetters())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 1001})
    void aLineOfVeryManyFragmentsKeepsItsTextInOnePart(int fragments) {
        large.start()
                .user("go")
                .item("{'type':'message','role':'assistant','content':[%s]}"
                        .formatted("'x',".repeat(fragments - 1) + "'x'"));
        JsonNode answer = Rules.of(large).message(5);
        assertThat(answer.path("text").asText())
                .isEqualTo("x\n\n".repeat(fragments).strip());
        assertThat(answer.path("parts")).hasSize(fragments == 1000 ? 1000 : 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {10_000, 10_001})
    void aLineHoldsAtMostTenThousandImages(int images) {
        large.start()
                .event("{'type':'user_message','message':'look','local_images':[%s]}"
                        .formatted("'a',".repeat(images - 1) + "'a'"));
        Output output = Rules.run("", Ranges.of(large).whole(), List.of());
        assertThat(output.deadLetters()).hasSize(images - 10_000);
        assertThat(output.export(large.id, View.CANONICAL).texts()).hasSize(10_005 - images);
    }
}
