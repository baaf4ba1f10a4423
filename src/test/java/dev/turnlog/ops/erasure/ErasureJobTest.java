package dev.turnlog.ops.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.client.LiveThread;
import dev.turnlog.client.NewThread;
import dev.turnlog.client.RolloutItem;
import dev.turnlog.client.ThreadStore;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.ops.FleetStatus;
import dev.turnlog.ops.PromptList;
import dev.turnlog.ops.Replay;
import dev.turnlog.ops.Verifier;
import dev.turnlog.records.Control;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Erasure.Reason;
import dev.turnlog.records.Input;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.runtime.processor.StreamsRunner;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Planted;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class ErasureJobTest {

    private final Planted planted = new Planted(1);
    private final String id = planted.rollout.id;
    private final List<Script> others = IntStream.range(2, 9)
            .mapToObj(n -> Script.legacy(n).turns("other " + n))
            .toList();
    private Pipeline pipeline;

    @TempDir
    Path folder;

    @BeforeEach
    void ship() throws IOException {
        pipeline = new Pipeline(folder);
        planted.write(pipeline.home, pipeline.snapshots);
        for (Script other : others) {
            other.write(pipeline.home);
            Planted.prompt(pipeline.home, other.id, "typed");
        }
        pipeline.backfill();
    }

    @AfterEach
    void close() {
        pipeline.close();
    }

    /** The topics in which a consumer that reads from the start ends up holding the text. */
    private List<Topic> holders() {
        return Stream.of(Topic.values())
                .filter(topic -> {
                    var held = new HashMap<Object, Boolean>();
                    TopicScan.toEnd(
                            pipeline.cluster,
                            pipeline.cluster.partitions(topic),
                            record -> held.put(
                                    topic == Topic.ROLLOUT_EVENTS ? record : record.key(),
                                    record.value() != null
                                            && new String(record.value(), UTF_8).contains(Planted.TEXT)));
                    return held.containsValue(true);
                })
                .toList();
    }

    /** An erasure adds a report for each origin that it keeps, so those are not counted. */
    private long records(Topic topic, Predicate<String> keys) {
        var count = new AtomicLong();
        TopicScan.toEnd(
                pipeline.cluster,
                pipeline.cluster.partitions(topic),
                record -> count.addAndGet(
                        keys.test(record.key())
                                        && !(Codec.decodeIfSound(record.value(), Input.class) instanceof OriginReport)
                                ? 1
                                : 0));
        return count.get();
    }

    /** A rebuild has only the input topics to go by. */
    private void assertThatTheInputGives(Export expected) throws InterruptedException {
        pipeline.processing.request(Control.RebuildRequest.ALL);
        pipeline.drain();
        assertThat(SetStatus.read(pipeline.cluster).troubles()).isEmpty();
        assertThat(pipeline.export()).isEqualTo(expected);
    }

    private Export without(String threadId) {
        return new Export(pipeline.export()
                .text()
                .lines()
                .filter(line -> !line.contains(threadId))
                .map(line -> line + "\n")
                .collect(Collectors.joining()));
    }

    @Test
    void aNamedThreadLeavesEveryTopicAndNoShipperSendsItAgain() throws Exception {
        assertThat(holders())
                .contains(
                        Topic.ROLLOUT_EVENTS,
                        Topic.SNAPSHOTS,
                        Topic.PROMPTS,
                        Topic.DEAD_LETTERS,
                        Topic.CONTENT,
                        Topic.SET_ASIDE,
                        Topic.CALLS);
        Export rest = without(id);
        Predicate<String> ofOthers = key -> !key.startsWith(id);
        List<Long> before = Stream.of(Topic.HISTORY, Topic.RECEIPTS, Topic.ROLLOUT_EVENTS)
                .map(topic -> records(topic, ofOthers))
                .toList();

        assertThat(new Erasing(pipeline).run(Erasure.of(id, Reason.NAMED)).erased())
                .containsExactly(id);

        assertThat(holders()).isEmpty();
        assertThat(Stream.of(Topic.HISTORY, Topic.RECEIPTS, Topic.ROLLOUT_EVENTS)
                        .map(topic -> records(topic, ofOthers)))
                .isEqualTo(before);
        assertThatTheInputGives(rest);

        planted.rollout.raw("\n").turns(Planted.TEXT).append(pipeline.home);
        Planted.prompt(pipeline.home, id, "more " + Planted.TEXT);
        assertThat(pipeline.backfill("host-b", pipeline.folders()).refused.sum())
                .isZero();
        assertThat(holders()).isEmpty();
        assertThat(PromptList.find(pipeline.cluster, "")).hasSameSizeAs(others);
        assertThat(Verifier.verify(pipeline.cluster, pipeline.folders(), notice -> {})
                        .differences())
                .isEmpty();
    }

    @Test
    void aJobThatEndsAtAnyStageLosesNothingAndTheNextFinishesIt() throws Exception {
        Export rest = without(id);
        var broken = new IllegalStateException("killed");
        List<Erasing> jobs = List.of(
                new Erasing(pipeline) {
                    @Override
                    public void say(String line) {
                        throw broken;
                    }
                },
                new Erasing(pipeline) {
                    @Override
                    public void progress(long done, long total) {
                        if (done > total / 2) {
                            throw broken;
                        }
                    }
                },
                new Erasing(pipeline) {
                    @Override
                    public void secure(TopicPartition partition) {
                        throw broken;
                    }
                },
                new Erasing(pipeline) {
                    @Override
                    public List<String> clean(Deleted deleted) {
                        throw broken;
                    }
                });
        long input = records(Topic.ROLLOUT_EVENTS, key -> !key.equals(id));
        for (Erasing job : jobs) {
            assertThatThrownBy(() -> job.run(Erasure.of(id, Reason.NAMED))).isSameAs(broken);
            assertThat(FleetStatus.read(pipeline.cluster, Instant.now())
                            .erasures()
                            .unfinished())
                    .containsExactly(id);
            assertThatTheInputGives(rest);
        }

        assertThat(new Erasing(pipeline).run().erased()).containsExactly(id);

        assertThat(holders()).isEmpty();
        assertThat(records(Topic.ROLLOUT_EVENTS, key -> true))
                .as("no copy is doubled")
                .isEqualTo(input);
        assertThat(FleetStatus.read(pipeline.cluster, Instant.now()).erasures().describe())
                .isEmpty();
    }

    @Test
    void aRunningShipperSendsAReshippedThreadAsItsFilesAreNow() throws Exception {
        pipeline.follow(pipeline.folders());
        try (Stream<Path> files = Stream.concat(Files.walk(pipeline.home), Files.walk(pipeline.snapshots))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.writeString(file, Files.readString(file).replace(Planted.TEXT, "mendedtext"));
            }
        }

        new Erasing(pipeline).run(Erasure.of(id, Reason.RESHIP));

        assertThatTheInputGives(pipeline.awaitFiles());
        Wait.until(() -> PromptList.find(pipeline.cluster, "mendedtext").size() == 1);
        assertThat(holders()).isEmpty();
    }

    @Test
    void expiredThreadsStayAwayAndOneThatGrowsReturnsWhole() throws Exception {
        Instant now = Instant.now();
        assertThat(new Inventory(pipeline.cluster).olderThan(Script.START)).isEmpty();
        SortedSet<String> old = new Inventory(pipeline.cluster).olderThan(now);
        assertThat(new Erasing(pipeline)
                        .run(old.stream().map(each -> Erasure.byAge(each, now)).toArray(Erasure[]::new))
                        .erased())
                .hasSize(8);

        assertThat(pipeline.backfill().bytesSent.sum()).isZero();
        assertThat(pipeline.export().text()).isEmpty();
        assertThat(records(Topic.ROLLOUT_EVENTS, key -> true)).isZero();
        assertThat(new Inventory(pipeline.cluster).olderThan(now)).isEmpty();

        planted.rollout.raw("\n").turns("again").append(pipeline.home);
        pipeline.backfill();
        assertThatTheInputGives(Rules.ofHome(pipeline.home).only(id));
        assertThat(PromptList.find(pipeline.cluster, ""))
                .extracting(PromptList.Recalled::text)
                .containsExactly(Planted.TEXT);
        assertThat(pipeline.backfill().prompts.sum()).isZero();

        // A set that is built from this input must not wait for the partition that has nothing left.
        try (Cluster fresh = Cluster.connect(pipeline.cluster
                .connection()
                .withTopicPrefix(pipeline.cluster.connection().topicPrefix() + "b"))) {
            new Replay(pipeline.cluster, fresh, List.of()).prepare(null, TopicSetup.Layout.ANY, notice -> {});
            try (var processing = new Processing(
                            fresh,
                            new StreamsRunner.Options(folder.resolve("fresh"), false, true, 0, null),
                            notice -> {});
                    HistoryReader reader = HistoryReader.connect(fresh.connection())) {
                processing.drain(() -> false, lag -> {});
                assertThat(Pipeline.export(reader)).isEqualTo(pipeline.export());
            }
        }
    }

    @Test
    void aStoresThreadKeepsItsAcceptedBytesThoughItsWriterChangesWhileItIsCopied() throws Exception {
        String written = IntStream.range(100, 200)
                .mapToObj(Script::id)
                .filter(each -> Cluster.partitionOf(each, 2) == Cluster.partitionOf(id, 2))
                .findFirst()
                .orElseThrow();
        try (ThreadStore store = ThreadStore.kafka(pipeline.cluster.connection());
                ThreadStore rival = ThreadStore.kafka(pipeline.cluster.connection())) {
            LiveThread zombie = LiveThread.create(rival, new NewThread(written, "/", "test", "openai"));
            zombie.appendItems(RolloutItem.userInput("first", "first"));
            zombie.persist();
            zombie.flush();
            Consumer<String> resumeAndSay = text -> {
                LiveThread thread = LiveThread.resume(store, written);
                thread.appendItems(RolloutItem.userInput(text, text));
                thread.shutdown();
            };
            LiveThread second = LiveThread.resume(store, written);
            zombie.appendItems(RolloutItem.userInput("fenced", "fenced"));
            assertThatThrownBy(zombie::flush).isInstanceOf(ThreadStore.Fenced.class);
            second.appendItems(RolloutItem.userInput("second", "second"));
            second.shutdown();

            var first = new AtomicBoolean(true);
            new Erasing(pipeline) {
                @Override
                public void progress(long done, long total) {
                    if (first.getAndSet(false)) {
                        resumeAndSay.accept("third");
                    }
                }
            }.run(Erasure.of(id, Reason.NAMED));
            resumeAndSay.accept("fourth");
        }

        pipeline.drain();
        assertThat(pipeline.export().only(written).texts()).containsExactly("first", "second", "third", "fourth");
        assertThatTheInputGives(pipeline.export());
    }
}
