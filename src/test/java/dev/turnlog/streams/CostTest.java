package dev.turnlog.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.records.Input;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Driver;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one more line costs is counted, so this holds on any machine. */
class CostTest {
    private record Cost(
            double reads,
            double bytesRead,
            double writes,
            double records,
            double bytes,
            double encodes,
            double decodes) {
        static final Cost NONE = new Cost(0, 0, 0, 0, 0, 0, 0);

        Cost with(Cost other, DoubleBinaryOperator each) {
            return new Cost(
                    each.applyAsDouble(reads, other.reads),
                    each.applyAsDouble(bytesRead, other.bytesRead),
                    each.applyAsDouble(writes, other.writes),
                    each.applyAsDouble(records, other.records),
                    each.applyAsDouble(bytes, other.bytes),
                    each.applyAsDouble(encodes, other.encodes),
                    each.applyAsDouble(decodes, other.decodes));
        }

        Cost per(int count) {
            return with(this, (total, unused) -> total / count);
        }
    }

    private static final Cost LIVE_LINE = new Cost(0.06, 2, 3, 5.1, 9600, 11.6, 1.04);
    private static final Cost BACKFILLED_CALL = new Cost(0.2, 20, 2.5, 1.8, 5300, 4.2, 0.06);

    /** Turns as uneven as real ones. Returns the number of calls. */
    private static int work(Script rollout, int turns) {
        var random = new Random(1);
        IntUnaryOperator about = median -> 1 + (int) (median * Math.exp(random.nextGaussian()));
        IntFunction<String> text =
                median -> "word%d ".formatted(random.nextInt(1000)).repeat(1 + about.applyAsInt(median) / 8);
        int calls = 0;
        for (int turn = 0; turn < turns; turn++) {
            rollout.start().user(text.apply(300));
            for (int left = about.applyAsInt(10); left > 0; left--) {
                if (random.nextInt(10) < 7) {
                    rollout.think(text.apply(120));
                }
                if (random.nextInt(7) == 0) {
                    rollout.say(text.apply(150));
                }
                String callId = "call_" + calls++;
                rollout.call(callId, text.apply(120))
                        .result(callId, text.apply(1200))
                        .tokens(1000);
            }
            rollout.say(text.apply(600)).tokens(1000).complete();
        }
        return calls;
    }

    @Test
    void aLiveLineStaysUnderItsCeilings(@TempDir Path state) {
        Script rollout = Script.paginated(1);
        work(rollout, 12);
        try (var driver = new Driver(state)) {
            Cost all =
                    costs(driver, Ranges.of(rollout).lineByLine()).reduce(Cost.NONE, (a, b) -> a.with(b, Double::sum));
            assertUnder(all.per(rollout.lines.size()), LIVE_LINE);
        }
    }

    @Test
    void aBackfilledCallStaysUnderItsCeilings(@TempDir Path state) {
        Script rollout = Script.paginated(1);
        int calls = work(rollout, 30);
        try (var driver = new Driver(state)) {
            Cost all = costs(driver, Ranges.of(rollout).whole()).reduce(Cost.NONE, (a, b) -> a.with(b, Double::sum));
            assertUnder(all.per(calls), BACKFILLED_CALL);
        }
    }

    private static void assertUnder(Cost cost, Cost ceiling) {
        assertThat(cost.with(ceiling, Math::min))
                .as("%s, and the ceilings are %s", cost, ceiling)
                .isEqualTo(cost);
    }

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
        var reads = new ArrayList<Double>();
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
        assertThat(late.writes()).isPositive().isLessThanOrEqualTo(early.writes());
        // After a large change, a thread reads its few hot rows again.
        assertThat(late.reads()).isLessThanOrEqualTo(early.reads() + 6);
        assertThat(late.bytes()).isLessThan(early.bytes() * 1.1);
        assertThat(late.bytesRead()).isLessThanOrEqualTo(early.bytesRead() + 1000);
    }

    private static Cost worst(Driver driver, List<Input> inputs) {
        return costs(driver, inputs).reduce(Cost.NONE, (a, b) -> a.with(b, Math::max));
    }

    private static Stream<Cost> costs(Driver driver, List<Input> inputs) {
        return inputs.stream().map(input -> {
            byte[] record = Codec.encode(input);
            Cost before = total(driver.counters);
            driver.send(input.topic(), input.key(), record);
            return total(driver.counters).with(before, (after, earlier) -> after - earlier);
        });
    }

    /** The bytes are those of the store's writes and of the output's records together. */
    private static Cost total(Counters counters) {
        List<Counters.Counter> sent = Topic.OUTPUTS.stream().map(counters::sent).toList();
        return new Cost(
                counters.storeReads.count(),
                counters.storeReads.bytes(),
                counters.storeWrites.count(),
                sent.stream().mapToLong(Counters.Counter::count).sum(),
                counters.storeWrites.bytes()
                        + sent.stream().mapToLong(Counters.Counter::bytes).sum(),
                Codec.workOfThisThread().encodes(),
                Codec.workOfThisThread().decodes());
    }
}
