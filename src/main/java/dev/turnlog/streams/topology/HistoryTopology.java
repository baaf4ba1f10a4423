package dev.turnlog.streams.topology;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.rules.ReplyPattern;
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
 * repartitioned. The store's keys hold the thread and the turn's position.
 */
public final class HistoryTopology {
    public static final String STORE = "threads";

    static final List<Topic> OUTPUTS =
            List.of(Topic.HISTORY, Topic.SET_ASIDE, Topic.CONTENT, Topic.RECEIPTS, Topic.DEAD_LETTERS);

    private static final String SOURCE = "rollouts-and-snapshots";
    private static final String PROCESSOR = "assemble-and-merge";

    private HistoryTopology() {}

    public static Topology build(
            Function<Topic, String> names, int partitions, ReplyPattern replies, Counters counters) {
        var topology = new Topology();
        topology.addSource(
                SOURCE,
                new StringDeserializer(),
                new ByteArrayDeserializer(),
                names.apply(Topic.ROLLOUT_EVENTS),
                names.apply(Topic.SNAPSHOTS));
        topology.addProcessor(PROCESSOR, () -> new ThreadProcessor(partitions, replies, counters), SOURCE);
        topology.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray())
                        .withLoggingEnabled(Map.of("segment.bytes", "134217728", "max.message.bytes", "1048588")),
                PROCESSOR);
        @SuppressWarnings("removal") // Its successor is a default method that calls this one.
        StreamPartitioner<String, byte[]> byThread =
                (topic, key, value, count) -> Optional.of(Set.of(Cluster.partitionOf(Keys.threadOf(key), count)));
        for (Topic output : OUTPUTS) {
            topology.addSink(
                    output.suffix(),
                    names.apply(output),
                    new StringSerializer(),
                    new ByteArraySerializer(),
                    byThread,
                    PROCESSOR);
        }
        return topology;
    }
}
