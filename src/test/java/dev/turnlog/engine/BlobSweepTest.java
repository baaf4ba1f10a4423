package dev.turnlog.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.engine.thread.LongWork;
import dev.turnlog.records.Control.RebuildRequest;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlobSweepTest {
    private static final long WEEK = Duration.ofDays(7).toMillis();
    private static final String SHARED = "in both files ".repeat(1000);
    private static final String REPLACED = "only in the first save ".repeat(30_000);

    private final Partition partition = new Partition();
    private final Script rollout = Script.legacy(1).turn("a", SHARED);
    private final Saved first = Saved.of(rollout, "a", SHARED, "b", REPLACED);
    private final Saved second = Saved.of(rollout, "a", "short");

    private Set<String> content() {
        return Set.copyOf(partition.output.table(Topic.CONTENT).keySet());
    }

    private Set<String> contentOfAFreshRun(Saved saved) {
        return new Partition()
                .send(Ranges.of(rollout).whole())
                .send(saved.chunks(9))
                .output
                .table(Topic.CONTENT)
                .keySet();
    }

    private void rebuildAfterTwoSaves() {
        partition.time = 5 * WEEK;
        partition
                .send(Ranges.of(rollout).whole())
                .send(first.chunks(1))
                .send(second.chunks(2))
                .rebuild(RebuildRequest.ALL);
    }

    private void startAfter(long millis) {
        partition.time += millis;
        partition.forgetMemory();
        partition.rebuild(RebuildRequest.OUTDATED);
    }

    @Test
    void theFirstStartAWeekAfterARebuildLeavesTheBlobsOfAFreshRun() {
        rebuildAfterTwoSaves();
        Set<String> all = content();

        startAfter(WEEK - 1);
        assertThat(content()).isEqualTo(all).hasSize(3);
        startAfter(1);

        assertThat(content()).isEqualTo(contentOfAFreshRun(second)).hasSize(1);
        assertThat(partition.export(rollout)).isEqualTo(Rules.of(rollout, second));
        assertThat(partition.keys()).noneMatch(key -> key.contains("switched"));
    }

    @Test
    void aBlobThatIsNamedAgainStaysOrComesBack() {
        rebuildAfterTwoSaves();
        partition.send(first.chunks(3));
        startAfter(WEEK);
        assertThat(content()).isEqualTo(contentOfAFreshRun(first));

        partition.send(second.chunks(4)).rebuild(RebuildRequest.ALL);
        startAfter(WEEK);
        assertThat(content()).hasSize(1);
        partition.send(first.chunks(5));

        assertThat(partition.export(rollout)).isEqualTo(Rules.of(rollout, first));
    }

    @Test
    void aThreadThatWasNotRebuiltKeepsAllItsBlobs() {
        partition.send(Ranges.of(rollout).whole()).send(first.chunks(1)).input.loseRecordsBefore(Long.MAX_VALUE);
        partition.outdate(rollout.id);
        assertThat(partition.rebuild(RebuildRequest.ALL).troubles()).containsExactly(rollout.id + " not_rebuilt");

        startAfter(2 * WEEK);

        assertThat(content()).isEqualTo(contentOfAFreshRun(first));
    }

    @Test
    void aThreadThatFailedAsItSwitchedKeepsTheBlobsOfWhatIsPublished() {
        partition.send(Ranges.of(rollout).whole()).send(first.chunks(1));
        second.chunks(2).forEach(chunk -> partition.input.add(chunk.topic(), chunk.key(), Codec.encode(chunk)));
        partition.failing = key -> key.startsWith(rollout.id + "/history") && partition.faults.isEmpty();
        assertThat(partition.rebuild(RebuildRequest.ALL).troubles()).containsExactly(rollout.id + " quarantined");

        startAfter(2 * WEEK);

        assertThat(content()).isEqualTo(contentOfAFreshRun(first));
    }

    @Test
    void aSweepOfManyPiecesGoesOnAfterAKill() {
        var many = new Saved(rollout.id);
        IntStream.range(0, 2 * LongWork.PIECE + 1).forEach(n -> many.add("user", n + SHARED, "{}"));
        partition.send(many.chunks(0));
        while (partition.step(rollout)) {
            Thread.onSpinWait();
        }
        rebuildAfterTwoSaves();
        partition.time += WEEK;

        partition.control(RebuildRequest.OUTDATED);
        assertThat(content()).hasSizeBetween(LongWork.PIECE, LongWork.PIECE + 10);
        startAfter(0);

        assertThat(content()).isEqualTo(contentOfAFreshRun(second));
    }
}
