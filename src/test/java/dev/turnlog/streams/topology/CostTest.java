package dev.turnlog.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.records.Input;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Driver;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one more line costs is counted, so this holds on any machine. */
class CostTest {
    private record Cost(long records, long bytes, long reads, long bytesRead) {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneMoreLineCostsNoMoreInALongTurn(boolean withSnapshot, @TempDir Path state) {
        Script rollout = Script.legacy(1).start().user("go");
        IntStream.range(0, 400)
                .forEach(i -> rollout.say("Step %04d ".formatted(i).repeat(90))
                        .tool("call_%04d".formatted(i), "x".repeat(600))
                        .tokens(10));
        try (var driver = new Driver(state)) {
            driver.send(withSnapshot ? Saved.of(rollout, "go").chunks(1) : List.of());
            List<Input> lines = Ranges.of(rollout).lineByLine();
            driver.send(lines.subList(0, 10));
            // By the end of these lines, the text has reached the length at which the messages table cuts it.
            Cost early = worst(driver, lines.subList(10, 500));
            driver.send(lines.subList(500, 1500));
            assertNoGrowth(early, worst(driver, lines.subList(1500, lines.size())));
            assertThat(driver.export(rollout).message(1).path("parts")).hasSize(800);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneMoreLineCostsNoMoreInALongThread(boolean withSnapshot, @TempDir Path state) {
        Script rollout = Script.legacy(1);
        var costs = new ArrayList<Cost>();
        try (var driver = new Driver(state)) {
            int sent = 0;
            for (int turns : new int[] {10, 990}) {
                IntStream.range(0, turns).forEach(i -> rollout.turn("prompt " + i, "Answer"));
                int inside =
                        rollout.start().user("last " + turns).say("First").lines.size();
                List<Input> lines = Ranges.of(
                                rollout.tool("c", "out").say("Second").tokens(5))
                        .lineByLine();
                driver.send(
                        withSnapshot && turns == 10
                                ? Saved.of(rollout, "prompt 0").chunks(0)
                                : List.of());
                driver.send(withSnapshot ? Saved.of(rollout).chunks(turns) : List.of())
                        .send(lines.subList(sent, inside));
                driver.send(withSnapshot ? Saved.of(rollout, "last " + turns).chunks(turns + 1) : List.of());
                costs.add(worst(driver, lines.subList(inside, lines.size())));
                sent = lines.size();
            }
            assertThat(driver.export(rollout).texts()).hasSize(2004);
        }
        assertNoGrowth(costs.get(0), costs.get(1));
    }

    @Test
    void aTurnWithTwoSavesCostsNoMoreInALongThread(@TempDir Path state) {
        var costs = new ArrayList<Cost>();
        try (var driver = new Driver(state)) {
            for (int turns : new int[] {50, 1000}) {
                Script rollout = Script.legacy(turns);
                var saved = new Saved(rollout.id).with("{'updated':'2026-01-01T00:00:00Z'}");
                IntStream.range(0, turns).forEach(i -> {
                    rollout.turn("prompt " + i, "Answer " + i);
                    saved.add("user", "prompt " + i, "{}").add("assistant", "Answer " + i, "{}");
                });
                driver.send(Ranges.of(rollout).whole()).send(saved.chunks(1));
                int before = rollout.lines.size();
                List<Input> lines = Ranges.of(rollout.turn("last", "Done")).lineByLine();

                var turn = new ArrayList<>(saved.add("user", "last", "{}").chunks(2));
                turn.addAll(lines.subList(before, lines.size()));
                turn.addAll(saved.add("assistant", "Done", "{}").chunks(3));
                costs.add(worst(driver, turn));
                assertThat(driver.export(rollout).texts()).hasSize(2 * turns + 2);
            }
        }
        assertNoGrowth(costs.get(0), costs.get(1));
    }

    @Test
    void aNewThreadIsNotLookedUpForEachCall(@TempDir Path state) {
        var reads = new ArrayList<Long>();
        try (var driver = new Driver(state)) {
            for (int calls : new int[] {1, 2, 200}) {
                Script rollout = Script.legacy(calls).start().user("go");
                IntStream.range(0, calls).forEach(i -> rollout.tool("call_" + i, "out"));
                reads.add(worst(driver, Ranges.of(rollout.complete()).whole()).reads());
            }
        }
        assertThat(reads.get(2)).isEqualTo(reads.get(1));
    }

    private static void assertNoGrowth(Cost early, Cost late) {
        assertThat(late.records()).isPositive().isLessThanOrEqualTo(early.records());
        assertThat(late.reads()).isPositive().isLessThanOrEqualTo(early.reads());
        assertThat(late.bytes()).isLessThan(early.bytes() * 11 / 10);
        assertThat(late.bytesRead()).isLessThan(early.bytesRead() * 11 / 10);
    }

    private static Cost worst(Driver driver, List<Input> lines) {
        var worst = new Cost(0, 0, 0, 0);
        for (Input line : lines) {
            Cost before = total(driver.counters);
            Cost after = total(driver.send(List.of(line)).counters);
            worst = new Cost(
                    Math.max(worst.records(), after.records() - before.records()),
                    Math.max(worst.bytes(), after.bytes() - before.bytes()),
                    Math.max(worst.reads(), after.reads() - before.reads()),
                    Math.max(worst.bytesRead(), after.bytesRead() - before.bytesRead()));
        }
        return worst;
    }

    private static Cost total(Counters counters) {
        List<Counters.Counter> writes = Stream.concat(
                        Stream.of(counters.storeWrites), Topic.OUTPUTS.stream().map(counters::sent))
                .toList();
        return new Cost(
                writes.stream().mapToLong(Counters.Counter::count).sum(),
                writes.stream().mapToLong(Counters.Counter::bytes).sum(),
                counters.storeReads.count(),
                counters.storeReads.bytes());
    }
}
