package dev.turnlog.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Message;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
    @Test
    void setsAreComparedByWhatTheyHoldAndNotByItsEncoding(@TempDir Path folder) throws Exception {
        try (var old = new Pipeline(folder.resolve("old"));
                var fresh = new Pipeline(folder.resolve("fresh"))) {
            for (Pipeline set : List.of(old, fresh)) {
                Script.legacy(1).turns("a").write(set.home);
                Script.legacy(2).turn("b", set == old ? "B" : "Other").write(set.home);
                set.backfill();
            }
            // The same answer, as an encoder would write it that leaves the text to the parts.
            String id = Script.id(1);
            String key = id + "/native:" + id + ":t1";
            byte[] plain = TopicScan.table(fresh.cluster, Topic.HISTORY, (unused, value) -> value)
                    .get(key);
            byte[] other = Codec.encode(with(Codec.decode(plain, Message.class), "text", null));
            ThreadHead head = TopicScan.heads(fresh.cluster).get(id);
            try (var sender = new RecordSender(fresh.cluster, false)) {
                sender.post(Topic.HISTORY, key, other);
                sender.post(
                        Topic.HISTORY,
                        id,
                        with(head, "historySum", head.historySum() - Hashes.crc32c(plain) + Hashes.crc32c(other)));
                sender.flush();
            }
            assertThat(other).isNotEqualTo(plain);
            assertThat(new Replay(old.cluster, fresh.cluster, List.of())
                            .compare()
                            .differing())
                    .containsOnlyKeys(Script.id(2));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadThatIsErasedAfterTheCopyIsErasedInTheNewSetToo(boolean retires, @TempDir Path folder) throws Exception {
        try (var old = new Pipeline(folder.resolve("old"));
                var fresh = new Pipeline(folder.resolve("fresh"))) {
            Script.legacy(1).turns("secret").write(old.home);
            Script.legacy(2).turns("b").write(old.home);
            old.backfill();
            var replay = new Replay(old.cluster, fresh.cluster, List.of());
            replay.copyInput(() -> false, left -> {});
            fresh.drain();
            new Erasing(old).run(Erasure.of(Script.id(1), Erasure.Reason.NAMED));

            if (retires) {
                old.processing.close();
                new ProcessorGroup(old.cluster).evict();
                Retirement.plan(old.cluster, fresh.cluster.connection().topicPrefix())
                        .carryOut(old.cluster);
            } else {
                replay.copyInput(() -> false, left -> {});
                // Nor does a further run pass the erasure off as done.
                replay.copyInput(() -> false, left -> {});
            }
            fresh.drain();

            Wait.untilAsserted(() -> assertThat(fresh.export().texts()).containsExactly("b", "B"));
            assertThat(new Erasing(fresh).run().erased()).containsExactly(Script.id(1));
            var keys = new HashSet<String>();
            TopicScan.toEnd(
                    fresh.cluster, fresh.cluster.partitions(Topic.ROLLOUT_EVENTS), record -> keys.add(record.key()));
            assertThat(keys).contains(Script.id(2)).doesNotContain(Script.id(1));
        }
    }

    private static Object with(Record record, String name, Object value) throws ReflectiveOperationException {
        var values = new ArrayList<Object>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            values.add(
                    component.getName().equals(name)
                            ? value
                            : component.getAccessor().invoke(record));
        }
        return record.getClass().getConstructors()[0].newInstance(values.toArray());
    }
}
