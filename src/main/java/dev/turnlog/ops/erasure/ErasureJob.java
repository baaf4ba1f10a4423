package dev.turnlog.ops.erasure;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.GroupLock;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicSettings;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.ops.ErasureDebts;
import dev.turnlog.records.AuditRecord;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.StatusRecord.ErasedThread;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.processor.Processing;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Carries out erasures. Each is first written to the erasures topic, and is marked as done only after all else. Every step
 * between can be repeated, so the next job finishes what a killed one has begun.
 */
public final class ErasureJob implements RolloutCleaner.Course {

    private final Cluster cluster;
    private final Processing processing;
    private final Disks disks;
    private final Observer observer;
    private final GroupLock lock;

    /** What this job has begun, by thread. */
    private final Map<String, Erasure> begun = new TreeMap<>();

    public interface Observer {
        /** A line for the operator. */
        void say(String line);

        void progress(long done, long total);

        boolean mustStop();
    }

    /**
     * How it has ended.
     *
     * @param spared threads that were to expire, but have grown meanwhile or have input waiting
     * @param left lines that say which bytes are still on disks
     */
    public record Outcome(SortedSet<String> erased, SortedSet<String> spared, List<String> left) {}

    private ErasureJob(Cluster cluster, Processing processing, Disks disks, Observer observer, GroupLock lock) {
        this.cluster = cluster;
        this.processing = processing;
        this.disks = disks;
        this.observer = observer;
        this.lock = lock;
    }

    /** The name of its consumer group and of its transactions. */
    static String nameOf(Cluster cluster) {
        return cluster.applicationId() + "-erase";
    }

    /** Erases the threads and drops the letters, and finishes all earlier erasures. The set's topics must be prepared. */
    public static Outcome run(
            Cluster cluster,
            Processing processing,
            Disks disks,
            Observer observer,
            List<Erasure> wanted,
            List<DeadLetter> letters)
            throws IOException, InterruptedException {
        try (var lock = new GroupLock(cluster, nameOf(cluster));
                var sender = new RecordSender(cluster, false)) {
            unlessStopped(lock.acquire(
                    observer::mustStop, () -> observer.say("Waiting for another `turnlog erase` to end.")));
            return new ErasureJob(cluster, processing, disks, observer, lock).run(sender, wanted, letters);
        }
    }

    static void unlessStopped(boolean finished) {
        if (!finished) {
            throw new Failure("stopped before the end; `turnlog erase --yes` finishes what has begun");
        }
    }

    private Outcome run(RecordSender sender, List<Erasure> wanted, List<DeadLetter> letters)
            throws IOException, InterruptedException {
        disks.requireRoom();
        keepContentTombstones();
        SortedSet<String> held = retract(sender, wanted);

        var keyed = new KeyedInput(cluster, sender);
        if (!held.isEmpty()) {
            try (var audit = new AuditLog(cluster, observer::say)) {
                audit.write(
                        new AuditRecord.Actor(System.getProperty("user.name"), null, "erase", null),
                        AuditRecord.Kind.ERASURE,
                        List.copyOf(held));
            }
            keyed.erasePrompts(held);
            keyed.eraseLetters(held);
            sender.flush();
            observer.say("Gone from the history. Removing the input.");
        }

        // A letter without a host is a processor's, and the input record that it names has the same bytes.
        var doom = new DoomedRecords(
                held,
                letters.stream().anyMatch(letter -> letter.host().isEmpty()),
                cluster.partitionCount(Topic.ROLLOUT_EVENTS));
        var rolloutCuts = new HashMap<Integer, Long>();
        var snapshotCuts = new HashMap<Integer, Long>();
        for (int number : doom.affected()) {
            var snapshots = new TopicPartition(cluster.name(Topic.SNAPSHOTS), number);
            long end = keyed.eraseSnapshots(snapshots, doom);
            reach(snapshots, end);
            snapshotCuts.put(number, end);
            rolloutCuts.put(
                    number,
                    new RolloutCleaner(
                                    cluster,
                                    new TopicPartition(cluster.name(Topic.ROLLOUT_EVENTS), number),
                                    sender,
                                    doom,
                                    disks,
                                    this)
                            .clean());
        }
        letters.forEach(keyed::drop);
        sender.flush();

        Map<TopicPartition, Long> begunUpTo = ProcessorGroup.ends(
                cluster.admin(),
                begun.keySet().stream()
                        .map(id -> cluster.partition(Topic.ERASURES, id))
                        .collect(Collectors.toSet()));
        List<String> left = disks.clean(new Disks.Deleted(held, doom.affected(), begunUpTo));

        confirm();
        begun.forEach((threadId, erasure) -> {
            int number = Cluster.partitionOf(threadId, doom.partitions());
            sender.post(
                    Topic.ERASURES,
                    threadId,
                    held.contains(threadId)
                            ? erasure.doneUpTo(
                                    requireNonNull(rolloutCuts.get(number)), requireNonNull(snapshotCuts.get(number)))
                            : erasure.doneUpTo(erasure.rolloutsFrom(), erasure.snapshotsFrom())
                                    .withExtent(null));
        });
        reachInputEnds(sender);
        var spared = new TreeSet<>(begun.keySet());
        spared.removeAll(held);
        return new Outcome(held, spared, left);
    }

    /** The first release made that topic when nothing deleted from it. A reader that missed a tombstone would keep the text. */
    private void keepContentTombstones() {
        var settings = new TopicSettings(cluster);
        String setting = TopicConfig.DELETE_RETENTION_MS_CONFIG;
        long ofHistory = settings.millis(cluster.name(Topic.HISTORY), setting);
        if (ofHistory != Long.MAX_VALUE
                && settings.millis(cluster.name(Topic.CONTENT), setting) < ofHistory
                && !settings.set(cluster.name(Topic.CONTENT), setting, Long.toString(ofHistory))) {
            observer.say("The cluster refuses " + setting + "=" + ofHistory + " for " + cluster.name(Topic.CONTENT)
                    + ", so a server that is stopped for long may keep erased text in its cache.");
        }
    }

    /** Has the processors take the threads out of the output, and returns those that they now hold away. */
    private SortedSet<String> retract(RecordSender sender, List<Erasure> wanted) throws InterruptedException {
        Map<String, Erasure> latest = Erasures.recordExtents(cluster);
        Map<String, List<Receipt>> receipts = HostRecords.receiptsByThread(cluster);
        for (Erasure erasure : wanted) {
            Erasure earlier = latest.getOrDefault(erasure.threadId(), erasure);
            if (erasure.reason() != Erasure.Reason.AGE) {
                begin(sender, erasure.begunAfter(earlier));
            } else if (!earlier.keepsAway()) {
                Extent extent =
                        Extent.of(receipts.getOrDefault(erasure.threadId(), List.of()), System.currentTimeMillis());
                begin(sender, erasure.begunAfter(earlier).withExtent(extent));
            }
        }
        // Only then have the processors met all that has been shipped of the threads that were erased before.
        reachInputEnds(sender);
        ErasureDebts debts = ErasureDebts.read(cluster, SetStatus.read(cluster));
        Stream.concat(debts.unfinished().stream(), debts.shippedAgain().stream())
                .filter(threadId -> !begun.containsKey(threadId))
                .map(latest::get)
                .filter(Objects::nonNull)
                .forEach(earlier -> begin(sender, earlier.begunAfter(earlier)));
        reachInputEnds(sender);

        try (var status = new SetStatus.Reader(cluster)) {
            unlessStopped(processing.await(() -> !status.read().isWiping(), observer::mustStop));
            new ProcessorGroup(cluster).awaitVisible();
            return status.read().erased().stream()
                    .filter(ErasedThread::held)
                    .map(ErasedThread::threadId)
                    .filter(begun::containsKey)
                    .collect(Collectors.toCollection(TreeSet::new));
        }
    }

    private void begin(RecordSender sender, Erasure erasure) {
        sender.post(Topic.ERASURES, erasure.threadId(), erasure);
        begun.put(erasure.threadId(), erasure);
    }

    private void reachInputEnds(RecordSender sender) throws InterruptedException {
        sender.flush();
        unlessStopped(processing.reach(new ProcessorGroup(cluster).inputEnds(), observer::mustStop));
    }

    @Override
    public void reach(TopicPartition partition, long offset) throws InterruptedException {
        unlessStopped(processing.reach(Map.of(partition, offset), observer::mustStop));
    }

    @Override
    public void copied(long done, long total) {
        unlessStopped(!observer.mustStop());
        observer.progress(done, total);
    }

    @Override
    public void confirm() {
        lock.check("another `turnlog erase` has taken over, and finishes this erasure too");
    }
}
