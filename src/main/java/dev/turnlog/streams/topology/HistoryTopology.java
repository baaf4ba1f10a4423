package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Keys;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.Topic;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.streams.engine.Engine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.Stores;

/**
 * Both inputs are partitioned by thread at the source, so one task sees all of a thread in order and nothing is
 * repartitioned. The stages share one store, and passing a thread from one to the next is a plain call.
 */
public final class HistoryTopology {
    public static final String STORE = "threads";

    static final String PUBLISH = "merge-and-publish";
    private static final String ASSEMBLE = "assemble-turns";
    private static final String COLLECT = "collect-snapshot";

    private HistoryTopology() {}

    /** What the stages need to know besides their records. */
    record Setup(int partitions, ReplyPattern replies, Counters counters) {}

    public static Topology build(
            Function<Topic, String> names, int partitions, ReplyPattern replies, Counters counters) {
        var setup = new Setup(partitions, replies, counters);
        var topology = new Topology();
        for (Topic input : List.of(Topic.ROLLOUT_EVENTS, Topic.SNAPSHOTS)) {
            topology.addSource(
                    input.suffix(), new StringDeserializer(), new ByteArrayDeserializer(), names.apply(input));
        }
        topology.addProcessor(
                ASSEMBLE,
                () -> new IntakeStage(Topic.ROLLOUT_EVENTS, Engine::assemble, setup),
                Topic.ROLLOUT_EVENTS.suffix());
        topology.addProcessor(
                COLLECT,
                () -> new IntakeStage(Topic.SNAPSHOTS, (engine, chunk) -> engine.collect((SnapshotChunk) chunk), setup),
                Topic.SNAPSHOTS.suffix());
        topology.addProcessor(PUBLISH, PublishStage::new, ASSEMBLE, COLLECT);
        topology.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray())
                        .withLoggingEnabled(Map.of("segment.bytes", "134217728", "max.message.bytes", "1048588")),
                ASSEMBLE,
                COLLECT,
                PUBLISH);
        @SuppressWarnings("removal") // Its successor is a default method that calls this one.
        StreamPartitioner<String, byte[]> byThread =
                (topic, key, value, count) -> Optional.of(Set.of(Cluster.partitionOf(Keys.threadOf(key), count)));
        for (Topic output : Topic.OUTPUTS) {
            topology.addSink(
                    output.suffix(),
                    names.apply(output),
                    new StringSerializer(),
                    new ByteArraySerializer(),
                    byThread,
                    writersOf(output));
        }
        return topology;
    }

    /** Long texts leave as soon as they are read, so that a stage never holds many of them. */
    private static String[] writersOf(Topic output) {
        return switch (output) {
            case CONTENT, RECEIPTS -> new String[] {ASSEMBLE, COLLECT, PUBLISH};
            case DEAD_LETTERS -> new String[] {ASSEMBLE, COLLECT};
            default -> new String[] {PUBLISH};
        };
    }
}
