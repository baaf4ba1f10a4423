package dev.turnlog.ops.erasure;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSettings;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.records.Keys;
import dev.turnlog.records.StatusRecord.SegmentTime;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** The brokers of a cluster, whose files no client can reach. This can only see to it that they remove erased bytes in time. */
public final class ClusterDisks implements Disks {

    /** The longest that a deleted value waits for the log cleaner, unless a topic has a shorter time. */
    private static final Duration COMPACTION_LAG = Duration.ofDays(1);

    private static final Duration SHORTEST_SEGMENT = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final CacheFolder cacheFolder;
    private final TopicSettings settings;
    private final String rollouts;
    private boolean roomIsUnknown;
    private final SortedSet<String> unrolled = new TreeSet<>();

    public ClusterDisks(Cluster cluster, CacheFolder cacheFolder) {
        this.cluster = cluster;
        this.cacheFolder = cacheFolder;
        this.settings = new TopicSettings(cluster);
        this.rollouts = cluster.name(Topic.ROLLOUT_EVENTS);
    }

    /** A broker frees the old segments only minutes later, so each of its disks needs room for all of the input that it holds. */
    @Override
    public void requireRoom() {
        try {
            List<Integer> brokers = Cluster.await(
                            cluster.admin().describeCluster().nodes())
                    .stream()
                    .map(Node::id)
                    .toList();
            Cluster.await(cluster.admin().describeLogDirs(brokers).allDescriptions())
                    .forEach((broker, folders) -> folders.forEach((name, folder) -> Disks.require(
                            folder.replicaInfos().entrySet().stream()
                                    .filter(replica -> replica.getKey().topic().equals(rollouts))
                                    .mapToLong(replica -> replica.getValue().size())
                                    .sum(),
                            folder.usableBytes().orElse(Long.MAX_VALUE),
                            name + " of broker " + broker)));
        } catch (KafkaException untold) {
            roomIsUnknown = true;
        }
    }

    /**
     * A broker begins a segment only at a write that finds the last one older than {@code segment.ms}. That is lowered no further
     * than the record's age, so that it does the least harm should a kill leave it so.
     */
    @Override
    public void beginSegment(TopicPartition partition, long timestamp, Runnable append) throws InterruptedException {
        restoreSegmentTime();
        append.run();
        long age = requireNonNull(Cluster.await(cluster.admin()
                                        .listOffsets(Map.of(partition, OffsetSpec.maxTimestamp()))
                                        .all())
                                .get(partition))
                        .timestamp()
                - timestamp;
        if (age > settings.millis(rollouts, TopicConfig.SEGMENT_MS_CONFIG)) {
            return;
        }
        note(new SegmentTime(
                settings.own(rollouts, TopicConfig.SEGMENT_MS_CONFIG).orElse(null)));
        try {
            if (!settings.set(
                    rollouts,
                    TopicConfig.SEGMENT_MS_CONFIG,
                    Long.toString(Math.max(age, SHORTEST_SEGMENT.toMillis())))) {
                unrolled.add(partition.toString());
                note(null);
                return;
            }
            // Nothing tells when every replica has the new value, and each of them begins its own segments.
            for (int write = 0; write < 2; write++) {
                Thread.sleep(SHORTEST_SEGMENT.toMillis() * 5 / 4);
                append.run();
            }
        } finally {
            restoreSegmentTime();
        }
    }

    private void restoreSegmentTime() {
        SegmentTime lowered = TopicScan.table(
                        cluster,
                        Topic.STATUS,
                        (key, value) -> key.equals(SegmentTime.KEY) ? Codec.decode(value, SegmentTime.class) : null)
                .get(SegmentTime.KEY);
        if (lowered != null && settings.set(rollouts, TopicConfig.SEGMENT_MS_CONFIG, lowered.before())) {
            note(null);
        }
    }

    private void note(@Nullable SegmentTime lowered) {
        try (var sender = new RecordSender(cluster, false)) {
            sender.post(Topic.STATUS, SegmentTime.KEY, lowered);
            sender.flush();
        }
        // An open transaction before it would hide it from the next reading.
        new ProcessorGroup(cluster).awaitVisible();
    }

    /** The replicas have acknowledged it. */
    @Override
    public void secure(TopicPartition partition) {}

    @Override
    public List<String> clean(Deleted deleted) throws IOException {
        restoreSegmentTime();
        if (!deleted.threadIds().isEmpty()) {
            cacheFolder.discard();
        }
        // All of them, since an earlier erasure may be waiting for this write.
        List<TopicPartition> partitions = Disks.compacted(
                cluster,
                cluster.partitions(Topic.HISTORY).stream()
                        .map(TopicPartition::partition)
                        .collect(Collectors.toSet()));
        var unbounded = new TreeSet<String>();
        long longest = 0;
        for (String topic :
                partitions.stream().map(TopicPartition::topic).distinct().toList()) {
            long lag = settings.millis(topic, TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG);
            if (lag > COMPACTION_LAG.toMillis()
                    && !settings.set(
                            topic,
                            TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG,
                            Long.toString(COMPACTION_LAG.toMillis()))) {
                unbounded.add(topic);
            }
            longest = Math.max(longest, Math.min(lag, COMPACTION_LAG.toMillis()));
        }
        writeToEach(partitions);
        return whatIsLeft(Duration.ofMillis(longest), unbounded);
    }

    /** The cleaner passes over a partition's last segment, and only a write ends that. No reader sees an aborted one. */
    private void writeToEach(List<TopicPartition> partitions) {
        String snapshots = cluster.name(Topic.SNAPSHOTS);
        try (var sender = new RecordSender(cluster, false);
                KafkaProducer<String, byte[]> aborting = cluster.producer(Map.of(
                        ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                        ErasureJob.nameOf(cluster),
                        ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                        10_000))) {
            aborting.initTransactions();
            aborting.beginTransaction();
            var writes = new ArrayList<Future<?>>();
            for (TopicPartition partition : partitions) {
                String key = Keys.ofPartition(partition.partition(), "erasure");
                if (partition.topic().equals(snapshots)) {
                    // In the processors' input, a transaction's marker would look like a record that waits for ever.
                    sender.postTo(partition, key, null);
                } else {
                    writes.add(
                            aborting.send(new ProducerRecord<>(partition.topic(), partition.partition(), key, null)));
                }
            }
            writes.forEach(Cluster::await);
            aborting.abortTransaction();
            sender.flush();
        }
    }

    private List<String> whatIsLeft(Duration lag, Set<String> unbounded) {
        var lines = new ArrayList<>(List.of(
                "The brokers delete the old segments of " + rollouts
                        + " at their next retention check, by default within 6 minutes.",
                "The old values in the other topics and in the changelog are left to the log cleaner. It takes them after a partition's first write"
                        + " once " + (lag.toHours() > 1 ? lag.toHours() + " hours" : lag.toSeconds() + " s")
                        + " have passed."
                        + " Run `turnlog erase --yes` again then, which writes to every partition.",
                "Running processors and servers clean their own data folders. Stopped ones do when they next start."));
        if (roomIsUnknown) {
            lines.add(
                    "The cluster does not tell how full its disks are, so the room for the copies was not checked. That takes Describe on the cluster.");
        }
        if (!unbounded.isEmpty()) {
            lines.add("The cluster refuses max.compaction.lag.ms, so no time bounds that for "
                    + String.join(", ", unbounded) + ".");
        }
        if (!unrolled.isEmpty()) {
            lines.add("The cluster refuses segment.ms, so the last old segment of " + String.join(", ", unrolled)
                    + " keeps erased bytes, which no client can read, until a later erasure there.");
        }
        return lines;
    }
}
