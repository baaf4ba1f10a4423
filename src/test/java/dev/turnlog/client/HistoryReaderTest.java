package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePage;
import dev.turnlog.model.Source;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.ops.Restore;
import dev.turnlog.records.Ancestry;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Message;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class HistoryReaderTest {
    private final Script rollout = Script.legacy(1).turns("a");
    private final Map<String, String> mirror = new TreeMap<>();
    private final List<String> changes = new ArrayList<>();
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

    private void apply(Change change) {
        if (change instanceof Change.Updated updated) {
            updated.canonical().removed().forEach(mirror::remove);
            updated.messages(View.CANONICAL).forEach(message -> {
                mirror.put(message.id(), message.text());
                changes.add(message.text());
            });
        } else if (change instanceof Change.Reset reset) {
            mirror.clear();
            changes.add(reset.reason());
        }
    }

    private Position follow(From from, String... expected) {
        changes.clear();
        try (Follower follower = pipeline.reader.follow(from)) {
            Wait.until(() -> {
                follower.poll(Duration.ofMillis(50), this::apply);
                return !follower.hasBacklog();
            });
            assertThat(changes).containsExactly(expected);
            follower.save();
            return Position.parse(follower.position().toString());
        }
    }

    @Test
    void aFollowerResumesFromAPositionAndStartsOverWhenItCannotTrustIt() {
        follow(From.now());
        Position saved = follow(From.start(), "a", "A");
        publish(rollout.rollBack(1).turns("b"));
        follow(From.position(saved), "b", "B");
        assertThat(mirror.values()).containsExactlyInAnyOrder("b", "B");
        follow(
                From.position(new Position(saved.topicId(), saved.time().minus(Duration.ofDays(8)), saved.offsets())),
                "the position is older than tombstones are kept",
                "b",
                "B");
        follow(
                From.position(new Position("other", saved.time(), saved.offsets())),
                "a topic was recreated or has lost records",
                "b",
                "B");
    }

    @Test
    void aGroupSharesTheThreadsAndResumes() {
        String group = pipeline.cluster.applicationId() + "-readers";
        follow(From.group(group), "a", "A");
        publish(rollout.turns("b"));
        follow(From.group(group), "b", "B");
        try (Follower first = pipeline.reader.follow(From.group(group));
                Follower second = pipeline.reader.follow(From.group(group))) {
            Wait.until(() -> {
                first.poll(Duration.ofMillis(20), this::apply);
                second.poll(Duration.ofMillis(20), this::apply);
                return !first.hasBacklog()
                        && !second.hasBacklog()
                        && first.covers(rollout.id) != second.covers(rollout.id);
            });
        }
    }

    @Test
    void halfAChangeIsNeverDelivered() {
        try (Follower follower = pipeline.reader.follow(From.start());
                var sender = new RecordSender(pipeline.cluster, false)) {
            Wait.until(() -> {
                follower.poll(Duration.ofMillis(50), this::apply);
                return !follower.hasBacklog();
            });
            sender.post(
                    Topic.HISTORY,
                    rollout.id + "/early",
                    new Message.Builder(rollout.id, "early", "user", Source.NATIVE, 9).build());
            sender.flush();
            Position before = follower.position();
            IntStream.range(0, 10).forEach(i -> follower.poll(Duration.ofMillis(50), this::apply));
            assertThat(changes).containsExactly("a", "A");
            assertThat(follower.read(
                            rollout.id,
                            conversation -> conversation.ids(View.CANONICAL).size()))
                    .contains(2);
            assertThat(follower.position().offsets()).isEqualTo(before.offsets());
        }
    }

    @Test
    void aStoreAndAPublisherWriteWithNoFileAndTheReaderPages() throws Exception {
        try (ThreadStore store = ThreadStore.kafka(pipeline.cluster.connection());
                var publisher = SnapshotPublisher.connect(pipeline.cluster.connection())) {
            LiveThread live = LiveThread.resume(store, rollout.id);
            live.appendItems(RolloutItem.userInput("c2", "b"));
            live.shutdown();
            publisher.publish(Saved.of(rollout, "x").json.toString());
            publisher.publish(Saved.of(rollout, "b", "Saved").json.toString());
            assertThatThrownBy(() -> publisher.publish("{")).isInstanceOf(IllegalArgumentException.class);
        }
        pipeline.drain();
        assertThat(pipeline.reader.threads())
                .extracting(HistoryThread::status, HistoryThread::warnings)
                .containsExactly(tuple(ThreadStatus.SHUTDOWN, List.of()));
        assertThat(pipeline.reader.load(rollout.id, View.NATIVE).orElseThrow())
                .extracting(HistoryMessage::text)
                .containsExactly("a", "A", "b");
        MessagePage newest =
                pipeline.reader.page(rollout.id, View.CANONICAL, null, 3).orElseThrow();
        assertThat(newest.entries()).extracting(HistoryEntry::text).containsExactly("A", "b", "Saved");
        assertThat(pipeline.reader
                        .page(rollout.id, View.CANONICAL, newest.older(), 3)
                        .orElseThrow()
                        .entries())
                .extracting(HistoryEntry::text)
                .containsExactly("a");
    }

    @Test
    void restoreWritesTheBytesBackAndNeverOverOtherContentOrOutside(@TempDir Path target) throws IOException {
        Script base = Script.paginated(2).turns("a");
        Script fork = Script.continuing(Script.id(3), base, "{}").turns("b").raw("{torn\n");
        base.turns("later").write(pipeline.home);
        publish(fork);
        assertThat(Restore.thread(pipeline.cluster, fork.id, null, Map.of(Rules.CODEX, target), pipeline.notices::add)
                        .values())
                .containsExactly(true, true);
        assertThat(fork.path(target)).hasBinaryContent(fork.bytes());
        assertThat(base.path(target)).hasBinaryContent(base.bytes());
        Files.delete(fork.path(target));
        Files.writeString(base.path(target), "other");
        assertThatThrownBy(() -> Restore.thread(
                        pipeline.cluster, fork.id, null, Map.of(Rules.CODEX, target), pipeline.notices::add))
                .hasMessageContaining("other content");
        assertThat(fork.path(target)).doesNotExist();
        try (var sender = new RecordSender(pipeline.cluster, false)) {
            new Ranges(
                            "evil",
                            new Generation(
                                    "evil",
                                    "rollout-2026-01-02T/../../../../../x.jsonl",
                                    false,
                                    false,
                                    Ancestry.NONE,
                                    "h",
                                    ""),
                            base.bytes())
                    .whole()
                    .forEach(sender::post);
        }
        assertThatThrownBy(() -> Restore.thread(
                        pipeline.cluster, "evil", null, Map.of(Rules.CODEX, target), pipeline.notices::add))
                .hasMessageContaining("not a rollout's");
    }

    @Test
    void restorePassesOverMalformedRecordsAndCountsThem(@TempDir Path target) throws IOException {
        RolloutRange range = Ranges.of(rollout).range(0, 10, false);
        byte[] whole = Codec.encode(range);
        byte[] unknownSchema = whole.clone();
        unknownSchema[2]++;
        try (var sender = new RecordSender(pipeline.cluster, false)) {
            Stream.of(
                            null,
                            new byte[] {1, 2, 3},
                            Arrays.copyOf(whole, whole.length / 2),
                            unknownSchema,
                            Ranges.of(Script.legacy(2).turns("another thread"))
                                    .whole()
                                    .get(0),
                            new RolloutRange(
                                    rollout.id,
                                    range.generation(),
                                    -5,
                                    0,
                                    range.bytes(),
                                    true,
                                    range.file(),
                                    0,
                                    range.agent()))
                    .forEach(value -> sender.post(Topic.ROLLOUT_EVENTS, rollout.id, value));
        }
        publish(rollout.turns("b"));
        var notices = new ArrayList<String>();
        assertThat(Restore.thread(pipeline.cluster, rollout.id, null, Map.of(Rules.CODEX, target), notices::add))
                .hasSize(1);
        assertThat(rollout.path(target)).hasBinaryContent(rollout.bytes());
        assertThat(notices).singleElement().asString().contains("6 unreadable input records of thread " + rollout.id);
    }

    @Test
    void aChangeThatTheSinkThrowsOnComesAgain() {
        try (Follower follower = pipeline.reader.follow(From.start())) {
            assertThatThrownBy(() -> Wait.until(() -> {
                        follower.poll(Duration.ofMillis(50), change -> {
                            throw new AssertionError("the database is away");
                        });
                        return false;
                    }))
                    .hasMessageContaining("database");
            Wait.until(() -> {
                follower.poll(Duration.ofMillis(50), this::apply);
                return !follower.hasBacklog();
            });
            assertThat(changes).containsExactly("a", "A");
        }
    }

    @Test
    void topicsThatAreMadeAfreshWithMorePartitionsAreReadWhole() throws IOException {
        try (Cluster set = Cluster.connect(Pipeline.newSet())) {
            List<Topic> topics = Topic.CONVERSATIONS;
            Cluster.await(set.admin()
                    .createTopics(topics.stream()
                            .map(topic -> new NewTopic(set.name(topic), 1, (short) 1))
                            .toList())
                    .all());
            Wait.until(
                    () -> topics.stream().allMatch(topic -> set.describe(topic).isPresent()));
            try (HistoryReader reader = HistoryReader.connect(set.connection());
                    Follower follower = reader.follow(From.start())) {
                Cluster.await(set.admin()
                        .deleteTopics(topics.stream().map(set::name).toList())
                        .all());
                Cluster.await(set.admin()
                        .createTopics(topics.stream()
                                .map(topic -> new NewTopic(set.name(topic), 4, (short) 1))
                                .toList())
                        .all());
                Wait.until(() -> {
                    follower.poll(Duration.ofMillis(50), this::apply);
                    return follower.position().offsets().size() == 4 * topics.size();
                });
                assertThat(changes).isNotEmpty().allMatch(reason -> reason.contains("recreated"));
            }
        }
    }
}
