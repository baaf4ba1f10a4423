package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.Table;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class TableReadingTest {
    private static final Duration WAIT = Duration.ofMillis(50);

    private final Script rollout = Script.paginated(1).turns("a");
    private Pipeline pipeline;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        pipeline = new Pipeline(folder);
        publish(rollout);
    }

    @AfterEach
    void stop() {
        pipeline.close();
    }

    private void publish(Script script) {
        script.write(pipeline.home);
        pipeline.backfill();
    }

    @Test
    void eachRowIsReadOnceAsItIsNow() {
        publish(rollout.start().user("b").call("c1", "make"));
        publish(rollout.result("c1", "Exit code: 1\nWall time: 1 seconds\nOutput:\n")
                .complete()
                .start()
                .user("c")
                .tool("undone", "x")
                .complete());
        publish(rollout.rollBack(1));
        publish(Script.legacy(2).start().user("other").tool("c2", "x"));

        assertThat(pipeline.reader.rows(Table.CALLS, rollout.id))
                .extracting(CallRow::callId, CallRow::exitCode)
                .containsExactly(tuple("c1", 1L));
        var turns = new ArrayList<String>();
        pipeline.reader.forEachRow(Table.TURNS, turn -> turns.add(turn.prompt() + " " + turn.undone()));
        assertThat(turns).containsExactlyInAnyOrder("a false", "b false", "c true", "other false");
    }

    @Test
    void aFinishedTurnComesOnceFromNowOnAndAgainOnlyIfTheActionThrew() {
        String group = pipeline.cluster.applicationId() + "-job";
        pipeline.reader.finishedTurns(group).close();
        publish(rollout.start("steered")
                .user("b")
                .say("So")
                .user("and c")
                .say("Done")
                .complete());
        var seen = new ArrayList<String>();
        try (FinishedTurns turns = pipeline.reader.finishedTurns(group)) {
            assertThatThrownBy(() -> Wait.until(() -> {
                        turns.poll(WAIT, turn -> {
                            throw new IllegalStateException(turn.turnId());
                        });
                        return false;
                    }))
                    .hasMessage("steered");
            await(turns, seen, 1);
        }
        publish(rollout.rollBack(1).start("stopped").user("d").abort("interrupted"));
        try (FinishedTurns turns = pipeline.reader.finishedTurns(group)) {
            await(turns, seen, 2);
        }
        assertThat(seen).containsExactly("steered COMPLETED", "stopped INTERRUPTED");
    }

    private static void await(FinishedTurns turns, List<String> seen, int count) {
        Wait.until(() -> {
            turns.poll(WAIT, turn -> seen.add(turn.turnId() + " " + turn.status()));
            return seen.size() >= count;
        });
    }

    @Test
    void aRowThatComesAloneChangesItsMessageAlsoAfterAResume() {
        publish(rollout.start()
                .user("b")
                .tool("slow", "Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\n")
                .complete());
        HistoryReader reader = pipeline.reader.with(Table.IN_EXPORT);
        Position saved = drain(reader, From.start(), new ArrayList<>());
        CallRow running = reader.rows(Table.CALLS, rollout.id).get(0);
        try (var producer = new org.apache.kafka.clients.producer.KafkaProducer<>(
                Map.of("bootstrap.servers", pipeline.cluster.connection().bootstrapServers()),
                new StringSerializer(),
                new StringSerializer())) {
            var partition = pipeline.cluster.partition(Topic.CALLS, rollout.id);
            producer.send(new ProducerRecord<>(
                    partition.topic(),
                    partition.partition(),
                    running.key(),
                    RowCodec.columns(running).put("status", "failed").toString()));
        }
        var seen = new ArrayList<String>();
        saved = drain(reader, From.position(saved), seen);
        assertThat(seen).containsExactly("row " + running.key(), running.messageId() + " [FAILED]");
        drain(reader, From.position(saved), seen);
        assertThat(seen).hasSize(2);
    }

    private static Position drain(HistoryReader reader, From from, List<String> seen) {
        try (Follower follower = reader.follow(from)) {
            Wait.until(() -> {
                follower.poll(
                        WAIT,
                        change -> {
                            var updated = (Change.Updated) change;
                            updated.canonical()
                                    .changed()
                                    .forEach(id -> seen.add(id + " "
                                            + updated.conversation()
                                                    .rows(Table.CALLS)
                                                    .map(CallRow::status)
                                                    .toList()));
                        },
                        row -> seen.add("row " + row.key()));
                return !follower.hasBacklog();
            });
            return follower.position();
        }
    }

    @Test
    void aFollowerTakesUpATableThatIsMadeLater() {
        pipeline.processing.close();
        String topic = pipeline.cluster.name(Topic.USAGE);
        Cluster.await(pipeline.cluster.admin().deleteTopics(List.of(topic)).all());
        Wait.until(() -> !pipeline.reader.canRead(Table.USAGE));
        assertThatThrownBy(() -> pipeline.reader.rows(Table.USAGE, rollout.id))
                .hasMessageContaining("the usage table cannot be read");
        var changes = new ArrayList<String>();
        try (Follower follower = pipeline.reader.with(List.of(Table.USAGE)).follow(From.start())) {
            for (int count : List.of(1, 3)) {
                Wait.until(() -> {
                    follower.poll(
                            WAIT,
                            change -> changes.add(
                                    change.getClass().getSimpleName() + " " + follower.follows(Table.USAGE)));
                    return changes.size() >= count;
                });
                pipeline.cluster.admin().createTopics(List.of(new NewTopic(topic, 2, (short) 1)));
            }
        }
        assertThat(changes).containsExactly("Updated false", "Reset true", "Updated true");
    }
}
