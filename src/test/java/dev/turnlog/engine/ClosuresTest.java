package dev.turnlog.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.FinishedTurn;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TurnRow;
import dev.turnlog.model.View;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Control;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Story;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClosuresTest {
    private final Partition partition = new Partition();
    private final Script rollout =
            Script.legacy(1).turns("a").start().user("b").say("working").call("c1", "make");

    private static List<Input> closure(Script script, long length) {
        return List.of(new Closure(script.id, new Extent.FileLength(script.rolloutId(), false, 0, length)));
    }

    private List<Input> closureHere() {
        return closure(rollout, rollout.bytes().length);
    }

    private long endsOf(String turn) {
        return partition.output.sent.stream()
                .filter(sent ->
                        sent.topic() == Topic.FINISHED_TURNS && sent.key().endsWith("/" + turn))
                .count();
    }

    @Test
    void itAbandonsTheRunningTurnAndFiresItsTriggerOnce() {
        partition
                .send(Ranges.of(rollout).whole())
                .send(closureHere())
                .send(closureHere())
                .send(Ranges.of(rollout).whole());
        Export export = partition.export(rollout);
        assertThat(export.thread().path("status").asText()).isEqualTo("interrupted");
        assertThat(export.field("status")).endsWith("abandoned");
        assertThat(partition.output.rows(Table.TURNS))
                .extracting(TurnRow::status)
                .containsExactly(MessageStatus.COMPLETED, MessageStatus.ABANDONED);
        assertThat(partition.output.rows(Table.TURNS).get(1).endedAt()).isEqualTo(rollout.now);
        assertThat(partition.output.rows(Table.CALLS))
                .extracting(CallRow::status)
                .containsExactly(CallStatus.UNKNOWN);
        assertThat(endsOf("t2")).isOne();
        partition.rebuild(Control.RebuildRequest.ALL);
        assertThat(partition.export(rollout)).isEqualTo(export);
        assertThat(endsOf("t2")).isOne();
    }

    @Test
    void aFurtherLineLiftsItAndTheRealEndComesAgain() {
        partition.send(Ranges.of(rollout).whole()).send(closureHere());
        partition.send(Ranges.of(rollout.result("c1", "done")).whole());
        assertThat(partition.export(rollout)).isEqualTo(Rules.of(rollout));
        partition.send(closureHere());
        assertThat(endsOf("t2")).as("a second closure is no news").isOne();
        partition.send(Ranges.of(rollout.say("B").complete()).whole()).send(closureHere());
        assertThat(partition.export(rollout)).isEqualTo(Rules.of(rollout));
        assertThat(endsOf("t2")).isEqualTo(2);
        assertThat(partition.output.rows(Table.FINISHED_TURNS))
                .extracting(FinishedTurn::status)
                .containsOnly(MessageStatus.COMPLETED);
    }

    @Test
    void aTurnThatTheNextOneAbandonsDoesNotFireTwice() {
        partition
                .send(Ranges.of(rollout).whole())
                .send(closureHere())
                .send(Ranges.of(rollout.turns("c")).whole());
        assertThat(endsOf("t2")).isOne();
    }

    @Test
    void halfALineLiftsNothing() {
        partition
                .send(Ranges.of(rollout).whole())
                .send(closureHere())
                .send(Ranges.of(rollout.raw("{\"type\":")).whole());
        assertThat(partition.export(rollout).thread().path("status").asText()).isEqualTo("interrupted");
    }

    @Test
    void itActsOnlyAtItsOwnLengthOfItsOwnFile() {
        partition
                .send(Ranges.of(rollout).whole())
                .send(closure(rollout, rollout.lines.get(0).length))
                .send(closure(rollout, rollout.bytes().length + 1))
                .send(List.of(
                        new Closure(rollout.id, new Extent.FileLength("another", false, 0, rollout.bytes().length))));
        assertThat(partition.export(rollout)).isEqualTo(Rules.of(rollout));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void closuresThatWereLiftedLeaveNoTraceAndTheOrderDoesNotMatter(int seed) {
        var random = new Random(seed);
        var story = new Story(seed, random);
        ClaudeScript session = ClaudeScript.random(seed, random).user("last").bash("open", "make");
        boolean ofCodex = seed % 2 == 0;
        Script codex = story.rollout.start().user("last").say("working");
        String id = ofCodex ? codex.id : session.id;
        Ranges ranges = ofCodex ? Ranges.of(codex) : Ranges.of(session);
        List<Input> saved =
                ofCodex ? story.saves.get(random.nextInt(story.saves.size())).chunks(1) : List.of();
        LongFunction<List<Input>> closureAt =
                length -> List.of(new Closure(id, new Extent.FileLength(id, false, 0, length)));
        Output plain = new Partition().send(saved).send(ranges.whole()).output;

        partition.send(saved);
        for (Input line : ranges.lineByLine()) {
            long end = ((RolloutRange) line).end();
            partition
                    .send(List.of(line))
                    .send(end < ranges.bytes.length && random.nextInt(3) > 0 ? closureAt.apply(end) : List.of());
            if (random.nextInt(4) == 0) {
                partition.forgetMemory();
            }
        }
        assertSame(partition.output, plain);

        Output closedFirst = new Partition()
                .send(closureAt.apply(ranges.bytes.length))
                .send(ranges.whole())
                .send(saved)
                .output;
        assertSame(partition.send(closureAt.apply(ranges.bytes.length)).output, closedFirst);
        assertThat(closedFirst.export(id, View.NATIVE).thread().path("status").asText())
                .isEqualTo("interrupted");
    }

    private static void assertSame(Output one, Output other) {
        assertThat(one.promisedRows()).isEqualTo(other.promisedRows());
        for (Topic topic : List.of(Topic.HISTORY, Topic.SET_ASIDE)) {
            assertThat(one.table(topic)).containsExactlyEntriesOf(other.table(topic));
        }
    }
}
