package dev.turnlog.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.engine.store.Mark;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.model.View;
import dev.turnlog.records.Control;
import dev.turnlog.records.Control.RebuildRequest;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Input;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Limits;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Story;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RebuildTest {
    /** Other rules, as far as a test can have them: under this pattern, a prompt such as "re 7" is a reply. */
    private static final ReplyPattern MENDED = ReplyPattern.of("^re (?<requestId>\\d+)");

    private final Partition partition = new Partition();
    private final Script first = Script.legacy(1).turns("a", "re 7", "c");
    private final Script second = Script.paginated(2).turns("x", "re 8");

    private Partition sendBoth() {
        partition
                .send(Ranges.of(first).lineByLine())
                .send(Ranges.of(second).whole())
                .output
                .sent
                .clear();
        return partition;
    }

    @Test
    void aRebuildThatChangesNothingSendsNothingAndLeavesNoOldRow() {
        sendBoth()
                .send(Saved.of(first, "c", "C").chunks(1))
                .send(List.of(new Title(second.id, "index", 1, null, "Named")));
        partition.output.sent.clear();
        Map<EngineOutput.Fate, Long> fates = Map.copyOf(partition.output.fates);
        partition.rebuild(RebuildRequest.ALL);
        List<String> rows = partition.keys();
        partition.rebuild(RebuildRequest.ALL);
        assertThat(partition.output.sent).extracting(Output.Sent::topic).containsOnly(Topic.CONTROL, Topic.STATUS);
        assertThat(partition.output.fates).isEqualTo(fates);
        assertThat(rows)
                .anyMatch(key -> key.contains("/@1/entry/"))
                .noneMatch(key -> key.matches("[^/]*/(entry|slot|id|turn|trail|generation|rebuilt).*"));
        assertThat(partition.keys())
                .isEqualTo(rows.stream().map(key -> key.replace("/@1/", "/@2/")).toList());
    }

    @Test
    void anUpgradeRebuildsOnlyOutdatedThreadsAndSendsTheirDifferenceAsOneChange() {
        sendBoth().outdate(first.id);
        String before = partition.export(first).field("id").get(2);
        partition.useReplies(MENDED);
        assertThat(partition.rebuild(RebuildRequest.OUTDATED).output.news())
                .containsExactly("history reply:7", "history tombstone " + before, "history head");
        assertThat(partition.export(first).said()).contains("reply: re 7");
        assertThat(partition.export(second).said()).contains("user: re 8");
        partition.input.loseRecordsBefore(Long.MAX_VALUE);
        assertThat(partition.rebuild(RebuildRequest.OUTDATED).troubles())
                .as("the next start reads nothing")
                .isEmpty();
    }

    @Test
    void aNamedThreadIsRebuiltAloneAndARequestDuringARebuildWaitsItsTurn() {
        sendBoth().useReplies(MENDED);
        partition.control(RebuildRequest.of(second.id, false));
        assertThat(partition.rebuild(RebuildRequest.OUTDATED).export(second).said())
                .contains("reply: re 8");
        assertThat(partition.export(first).said()).contains("user: re 7");
        partition.control(RebuildRequest.of(second.id, false));
        assertThat(partition
                        .rebuild(RebuildRequest.of(first.id, false))
                        .export(first)
                        .said())
                .contains("reply: re 7");
    }

    @Test
    void liveInputBetweenTheStepsEndsAsAFreshRun() {
        for (int seed = 1; seed <= 40; seed++) {
            var random = new Random(seed);
            var rebuilt = new Partition();
            int stepLength = 1 + 20 * (seed % 3);
            rebuilt.hasTime = () -> random.nextInt(stepLength) > 0;
            var inputs = new ArrayList<List<Input>>();
            for (int thread = 0; thread < 4; thread++) {
                var story = new Story(thread, random);
                Ranges ranges = Ranges.of(story.rollout);
                inputs.add(new ArrayList<>(thread < 2 ? ranges.cut(random) : ranges.lineByLine()));
                IntStream.range(0, story.saves.size())
                        .forEach(save ->
                                inputs.add(new ArrayList<>(story.saves.get(save).chunks(save))));
            }
            var fresh = new Partition();
            fresh.useReplies(ReplyPattern.of("^(?<requestId>continue)"));
            inputs.forEach(fresh::send);
            int upgradeAt = random.nextInt(inputs.stream().mapToInt(List::size).sum());
            // The live stages may lag behind the log, which the rebuild reads to its end.
            var lagging = new ArrayDeque<InputRecord>();
            for (int sent = 0; !inputs.isEmpty(); sent++) {
                if (sent == upgradeAt) {
                    rebuilt.keys().stream().filter(Limits::isThreadId).forEach(rebuilt::outdate);
                    rebuilt.useReplies(fresh.replies);
                    rebuilt.control(seed % 2 == 0 ? RebuildRequest.OUTDATED : RebuildRequest.ALL);
                }
                Input next = inputs.get(random.nextInt(inputs.size())).remove(0);
                inputs.removeIf(List::isEmpty);
                lagging.add(rebuilt.input.add(next.topic(), next.key(), Codec.encode(next)));
                while (!lagging.isEmpty() && random.nextInt(3) > 0) {
                    rebuilt.take(lagging.remove());
                }
                IntStream.range(0, random.nextInt(8)).forEach(unused -> rebuilt.step());
            }
            lagging.forEach(rebuilt::take);
            while (rebuilt.step()) {
                Thread.onSpinWait();
            }
            for (Topic topic : List.of(Topic.HISTORY, Topic.SET_ASIDE)) {
                assertThat(rebuilt.output.table(topic))
                        .as("seed %d", seed)
                        .containsExactlyEntriesOf(fresh.output.table(topic));
            }
            assertThat(rebuilt.faults).isEmpty();
            assertThat(rebuilt.troubles()).isEmpty();
        }
    }

    @Test
    void linesThatWereSentOneByOneAreRebuiltTogether() {
        Script busy = Script.legacy(3).start().user("go");
        IntStream.range(0, 300).forEach(i -> busy.call("c" + i, "ls").result("c" + i, "file " + i));
        partition.send(Ranges.of(busy).lineByLine()).output.sent.clear();
        var writes = new AtomicInteger();
        partition.failing = key -> key.contains("/@1/generation/") && writes.incrementAndGet() < 0;
        partition.hasTime = () -> true;
        assertThat(partition.rebuild(RebuildRequest.ALL).output.news()).isEmpty();
        assertThat(partition.troubles()).isEmpty();
        assertThat(writes.get()).isBetween(1, 3);
    }

    @Test
    void progressRisesAndAStepThatWasReplacedDoesNothing() {
        sendBoth().control(RebuildRequest.ALL);
        Control replaced = Codec.decode(partition.output.table(Topic.CONTROL).get("!0/step"), Control.class);
        partition.control(RebuildRequest.OUTDATED);
        partition.output.sent.clear();
        partition.control(replaced);
        assertThat(partition.output.sent).isEmpty();
        var progress = new ArrayList<Double>();
        for (boolean busy = true; busy; ) {
            busy = partition.step();
            var status = Codec.decode(
                    partition.output.table(Topic.STATUS).get("!0/rebuild"), StatusRecord.PartitionStatus.class);
            progress.add(new SetStatus(List.of(status), List.of(), 0, List.of()).progress());
        }
        assertThat(progress).hasSizeGreaterThan(20).isSorted().endsWith(1.0);
        assertThat(progress.get(0)).isBetween(0.01, 0.2);
    }

    @Test
    void threadsWhoseIdsOpenAlikeAreAllRebuilt() {
        List<Script> threads = Stream.of("a", "a-b", "a.b", "a0", "a:b", "ab", "Z", "0")
                .map(id -> new Script(id, false, "{}").turns("re 1"))
                .toList();
        threads.forEach(thread -> partition.send(Ranges.of(thread).whole()));
        partition.useReplies(MENDED);
        partition.rebuild(RebuildRequest.ALL);
        assertThat(partition.output.table(Topic.HISTORY).keySet())
                .filteredOn(key -> key.endsWith("/reply:1"))
                .hasSameSizeAs(threads);
    }

    @Test
    void aThreadWhoseInputIsGoneKeepsItsHistoryAndIsNamed() {
        sendBoth().input.loseRecordsBefore(3);
        assertThat(partition.rebuild(RebuildRequest.ALL).output.news()).isEmpty();
        assertThat(partition.troubles()).containsExactly(first.id + " not_rebuilt");
        assertThat(partition
                        .send(Ranges.of(first.turns("d")).whole())
                        .export(first)
                        .texts())
                .endsWith("d", "D");
        assertThat(partition.rebuild(RebuildRequest.ALL).troubles())
                .as("the file was sent again from its start")
                .isEmpty();
    }

    private static byte[] ofANewerTurnlog(byte[] value) {
        byte[] newer = value.clone();
        newer[5]++;
        return newer;
    }

    @Test
    void aRecordOfAnUnknownSchemaHoldsItsThreadBackUntilARebuildCanReadIt() {
        byte[] title = Codec.encode(new Title(first.id, "index", 1, null, "From the future"));
        InputRecord unknown =
                sendBoth().take(partition.input.add(Topic.ROLLOUT_EVENTS, first.id, ofANewerTurnlog(title)));
        partition
                .send(Ranges.of(first.turns("d")).whole())
                .send(Ranges.of(second.turns("y")).whole());
        assertThat(partition.export(second).texts()).endsWith("Y");
        assertThat(partition.export(first).texts()).endsWith("C");
        assertThat(partition.export(first).thread().at("/warnings/0/detail").asText())
                .contains("upgrade the processors");
        assertThat(partition.output.deadLetters())
                .extracting(DeadLetter::threadId, DeadLetter::offset)
                .containsExactly(tuple(first.id, unknown.offset()));
        assertThat(Codec.decode(
                                partition
                                        .output
                                        .table(Topic.RECEIPTS)
                                        .get(first.id + "/"
                                                + Ranges.of(first)
                                                        .range(0, 0, true)
                                                        .generation()
                                                        .id()),
                                Receipt.FileProgress.class)
                        .offset())
                .as("its shipper is not left waiting")
                .isEqualTo(first.bytes().length);
        assertThat(partition.rebuild(RebuildRequest.ALL).troubles()).containsExactly(first.id + " held_back");

        partition.input.replace(unknown, title);
        partition.outdate(first.id);
        assertThat(partition.rebuild(RebuildRequest.OUTDATED).troubles()).isEmpty();
        assertThat(partition.export(first).texts()).endsWith("D");
        assertThat(partition.export(first).thread().path("title").asText()).isEqualTo("From the future");
        assertThat(partition.export(first).warnings()).isEmpty();
        assertThat(partition.output.deadLetters()).isEmpty();
    }

    @Test
    void anOperatorCanGiveUpARecordThatNoReleaseWillRead() {
        sendBoth()
                .take(partition.input.add(
                        Topic.SNAPSHOTS, first.id + "/x/0", ofANewerTurnlog(Codec.encode(new Mark(1)))));
        partition
                .send(Ranges.of(first.turns("d")).whole())
                .rebuild(RebuildRequest.of(first.id, true))
                .rebuild(RebuildRequest.ALL);
        assertThat(partition.export(first)).isEqualTo(Rules.of(first));
        assertThat(partition.troubles()).isEmpty();
        assertThat(partition.output.deadLetters())
                .singleElement()
                .satisfies(letter -> assertThat(letter.cause()).contains("--skip-unknown"));
    }

    @Test
    void aThreadThatANewerTurnlogStoredIsHeldBackAndNotOverwritten() {
        byte[] newer = ofANewerTurnlog(sendBoth().store.get(first.id));
        partition.store.put(first.id, newer);
        partition.forgetMemory();
        partition
                .send(Ranges.of(first.turns("d")).whole())
                .send(Ranges.of(second.turns("y")).whole())
                .rebuild(RebuildRequest.ALL);
        assertThat(partition.troubles()).containsExactly(first.id + " held_back");
        assertThat(partition.store.get(first.id)).isEqualTo(newer);
        assertThat(partition.export(second)).isEqualTo(Rules.of(second));
    }

    @Test
    void aRuleThatFailsAtAnyPointQuarantinesOnlyItsThreadAndLeavesItReadable() {
        int failures = 0;
        for (boolean failed = true; failed; failures++) {
            var own = new Partition();
            Script rollout = Script.legacy(1).turns("a", "b");
            own.send(Ranges.of(rollout).whole());
            var writes = new AtomicInteger(failures);
            own.failing = key -> writes.getAndDecrement() == 0;
            own.send(Ranges.of(rollout.rollBack(1).turn("c", "C".repeat(9000))).whole())
                    .send(Saved.of(rollout, "c").chunks(1));
            own.failing = key -> false;
            failed = !own.faults.isEmpty();
            assertThat(own.send(Ranges.of(second).whole()).export(second)).isEqualTo(Rules.of(second));
            assertThat(own.export(rollout).warnings().contains("quarantined")).isEqualTo(failed);
            assertThat(own.troubles()).hasSize(failed ? 1 : 0);
            assertThat(own.export(rollout).text()).doesNotContain("secret");
            own.rebuild(RebuildRequest.of(rollout.id, false));
            assertThat(own.export(rollout))
                    .as("after write %d failed", failures)
                    .isEqualTo(Rules.of(rollout, Saved.of(rollout, "c")));
            assertThat(own.troubles()).isEmpty();
            assertThat(own.output.deadLetters()).isEmpty();
        }
        assertThat(failures).isGreaterThan(20);
    }

    @Test
    void aRuleThatFailsOnlyInTheRebuildTakesNoMessageAway() {
        List<String> before = sendBoth().export(first).texts();
        partition.failing = key -> key.startsWith(first.id + "/@1/entry") && partition.faults.isEmpty();
        assertThat(partition.rebuild(RebuildRequest.ALL).troubles()).containsExactly(first.id + " quarantined");
        assertThat(partition.export(first).texts()).isEqualTo(before);
        assertThat(partition.rebuild(RebuildRequest.ALL).export(first)).isEqualTo(Rules.of(first));
    }

    @Test
    void workThatSucceedsIsForgivenItsEarlierFailures() {
        var partition = new Partition();
        Script thread = Script.legacy(7).turns("a");
        String later = thread.id + " 0 ROLLOUT_EVENTS 99";
        partition.struck.addAll(List.of(thread.id + " 0", thread.id + " 0 ROLLOUT_EVENTS 0", later, "another 0"));
        partition.send(Ranges.of(thread).whole());
        assertThat(partition.struck).containsExactlyInAnyOrder(later, "another 0");
        partition.rebuild(RebuildRequest.ALL);
        assertThat(partition.struck).containsExactly("another 0");
    }

    @Test
    void aSnapshotThatTheInputHasLostIsKeptAndReported() {
        var partition = new Partition();
        Script thread = Script.legacy(7).turns("a");
        partition.send(Ranges.of(thread).whole());
        Saved.of(thread, "a", "as it was saved")
                .chunks(1)
                .forEach(chunk -> partition.take(
                        new InputRecord(Topic.SNAPSHOTS, 0, 0, 0, chunk.key(), ByteBuffer.wrap(Codec.encode(chunk)))));
        partition.rebuild(RebuildRequest.ALL);
        assertThat(partition.output.export(thread.id, View.CANONICAL).text()).contains("as it was saved");
        assertThat(partition.output.table(Topic.STATUS)).containsKey(thread.id + "/trouble");
    }
}
