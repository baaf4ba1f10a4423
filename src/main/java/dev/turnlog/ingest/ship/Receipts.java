package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Plan;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Scan;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Progress;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.Closeable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the topology has accepted, from the files topic. Shippers resume from here and keep no checkpoint of their own,
 * which could outlive what a broker has lost.
 */
final class Receipts implements Closeable {
    /** Receipts for threads that are not on this host only save a resend if one is copied here. */
    private static final int FOREIGN_THREADS = 20_000;

    private final KafkaConsumer<String, byte[]> consumer;
    private final Predicate<String> isLocal;
    private final Pace pace;
    private final Map<String, List<Lineage>> lineages = new HashMap<>();
    private final Map<String, Progress> others = new HashMap<>();
    private final Set<String> rewound = new HashSet<>();

    Receipts(Cluster cluster, Predicate<String> isLocal, Pace pace) {
        this.pace = pace;
        this.isLocal = isLocal;
        this.consumer = cluster.consumer(
                Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 500, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000));
        consumer.assign(cluster.partitions(Topic.FILES));
    }

    void catchUp() {
        Scan.toEnd(consumer, this::read);
    }

    void poll(Duration wait) {
        consumer.poll(wait).forEach(this::read);
    }

    private void read(ConsumerRecord<String, byte[]> record) {
        String threadId = Keys.threadOf(record.key());
        if (record.value() == null || record.key().endsWith("/tally")) {
            return;
        }
        Progress progress = Codec.decode(record.value(), Progress.class);
        if (progress instanceof Progress.FileProgress file) {
            pace.heard();
            if (lineages.size() < FOREIGN_THREADS
                    || lineages.containsKey(threadId)
                    || isLocal.test(file.generation().rolloutId())) {
                accept(threadId, file);
            }
        } else if (others.size() < FOREIGN_THREADS || others.containsKey(record.key()) || isLocal.test(threadId)) {
            // A receipt for an older save must not hide that a newer one is on its way.
            others.merge(
                    record.key(),
                    progress,
                    (known, read) -> known instanceof SnapshotVersion a
                                    && read instanceof SnapshotVersion b
                                    && a.compareTo(b) > 0
                            ? known
                            : read);
        }
    }

    private void accept(String threadId, Progress.FileProgress progress) {
        Lineage lineage = of(threadId, progress.generation());
        long before = lineage.inFlight();
        boolean stalled = progress.stalls() > lineage.stalls;
        boolean behind = progress.offset() >= lineage.offset;
        if (stalled || (behind && progress.checksum() != lineage.checksum)) {
            rewound.add(threadId);
        }
        if (stalled || behind) {
            lineage.atEnd = progress.atEnd() || (lineage.atEnd && progress.offset() == lineage.offset && !stalled);
            lineage.offset = progress.offset();
            lineage.checksum = progress.checksum();
            lineage.files = progress.files();
        }
        lineage.accepted = progress.offset();
        lineage.stalls = progress.stalls();
        pace.accepted(lineage, before - lineage.inFlight());
    }

    /** The threads in which something else happened than this shipper expected, since the last call. */
    Set<String> takeRewound() {
        Set<String> threads = Set.copyOf(rewound);
        rewound.clear();
        return threads;
    }

    Lineage of(String threadId, Generation generation) {
        List<Lineage> known = lineages.computeIfAbsent(threadId, id -> new ArrayList<>(1));
        return known.stream()
                .filter(lineage -> sameReading(lineage, generation)
                        && lineage.generation.owner().equals(generation.owner())
                        && lineage.generation.copy().equals(generation.copy()))
                .findFirst()
                .orElseGet(() -> {
                    known.add(new Lineage(generation));
                    return known.get(known.size() - 1);
                });
    }

    /** All copies of the plan's reading of its file. */
    List<Lineage> copies(Plan plan) {
        return lineages.getOrDefault(plan.threadId(), List.of()).stream()
                .filter(lineage -> sameReading(lineage, plan.generation()))
                .toList();
    }

    private static boolean sameReading(Lineage lineage, Generation generation) {
        return Generation.ORDER.compare(lineage.generation, generation) == 0;
    }

    void sent(Lineage lineage, RolloutRange range, long checksum, boolean live) {
        long before = lineage.inFlight();
        lineage.offset = range.end();
        lineage.checksum = checksum;
        lineage.atEnd = range.atEnd();
        lineage.files = List.of(range.file());
        pace.sent(lineage, lineage.inFlight() - before, live);
    }

    @Nullable
    Progress get(String key) {
        return others.get(key);
    }

    void expect(String key, Progress progress) {
        others.put(key, progress);
    }

    @Override
    public void close() {
        consumer.close(org.apache.kafka.clients.consumer.CloseOptions.timeout(Duration.ZERO));
    }
}
