package dev.turnlog.kafka.embedded;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.model.Connection;
import dev.turnlog.records.Topic;
import dev.turnlog.support.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.storage.internals.checkpoint.OffsetCheckpointFile;

/**
 * Detects and repairs the loss of data in a power cut. The embedded broker does not sync each write, so each log can
 * lose a tail of a different length, which leaves input, state and output inconsistent. The repair deletes everything
 * derived, so that it is rebuilt from the input topics. Shippers then resend whatever the input itself has lost.
 */
public final class PowerCut {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    private final Path root;

    /** This file exists while a broker runs, and stays if it is killed. It identifies the machine's current boot. */
    private final Path running;

    /** This file exists once logs may have lost data. It lists the topic prefixes that have been repaired since. */
    private final Path damaged;

    /**
     * A copy of the broker's last high-watermark checkpoint, kept until it has been compared with the logs' real ends.
     */
    private final Path ends;

    PowerCut(Path root) {
        this.root = root;
        this.running = root.resolve("running");
        this.damaged = root.resolve("damaged");
        this.ends = root.resolve("ends-before-start");
    }

    private static String boot() throws IOException {
        return Files.exists(BOOT_ID)
                ? Files.readString(BOOT_ID)
                : ProcessHandle.of(1)
                        .flatMap(first -> first.info().startInstant())
                        .orElseGet(Instant::now)
                        .toString();
    }

    void beforeStart() throws IOException {
        Path checkpoint = root.resolve("kafka/replication-offset-checkpoint");
        if (Files.exists(running)) {
            // The last broker did not stop cleanly. If only its process was killed, the operating system kept its
            // writes. If the machine has rebooted since, they may be lost.
            if (!Files.readString(running).equals(boot())) {
                DurableFile.write(damaged, "");
            } else if (!Files.exists(ends) && Files.exists(checkpoint)) {
                DurableFile.write(ends, Files.readString(checkpoint));
            }
        }
        DurableFile.write(running, boot());
    }

    void afterStart(String address) throws IOException {
        if (!Files.exists(ends)) {
            return;
        }
        Map<TopicPartition, Long> before = new HashMap<>(new OffsetCheckpointFile(ends.toFile(), null).read());
        try (Cluster cluster = Cluster.connect(Connection.to(address))) {
            Set<String> topics = Cluster.await(cluster.admin()
                    .listTopics(new org.apache.kafka.clients.admin.ListTopicsOptions().listInternal(true))
                    .names());
            before.keySet().removeIf(partition -> !topics.contains(partition.topic()));
            if (ProcessorGroup.ends(cluster.admin(), before.keySet()).entrySet().stream()
                    .anyMatch(end -> end.getValue() < before.getOrDefault(end.getKey(), 0L))) {
                DurableFile.write(damaged, "");
            }
        }
        Files.delete(ends);
    }

    boolean isChecked() {
        return Files.exists(running) && !Files.exists(ends);
    }

    /** Whether no broker runs, and the last one stopped in good order. */
    boolean hasStopped() {
        return !Files.exists(running);
    }

    void afterStop() throws IOException {
        if (isChecked()) {
            Files.delete(running);
        }
    }

    public boolean needsRepair(String prefix) throws IOException {
        return Files.exists(damaged) && !Files.readAllLines(damaged).contains(prefix);
    }

    /** Deletes the set's output, stores and offsets, so that its next processor starts from the first input record. */
    public void repair(Cluster cluster, Path stateDir) throws IOException {
        Admin admin = cluster.admin();
        String group = cluster.applicationId();
        try {
            new ProcessorGroup(cluster).evict();
            Cluster.await(admin.deleteConsumerGroups(List.of(group)).all());
        } catch (GroupIdNotFoundException neverRan) {
            // There are no offsets to forget.
        }
        Set<String> derived = Arrays.stream(Topic.values())
                .filter(topic -> !topic.isInput() && topic != Topic.SETTINGS)
                .map(cluster::name)
                .collect(Collectors.toSet());
        Predicate<String> doomed = name -> derived.contains(name) || name.startsWith(group + "-");
        Cluster.await(admin.deleteTopics(Cluster.await(admin.listTopics().names()).stream()
                        .filter(doomed)
                        .toList())
                .all());
        while (Cluster.await(admin.listTopics().names()).stream().anyMatch(doomed)) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        Utils.delete(stateDir.resolve(group).toFile());
        DurableFile.write(
                damaged, Files.readString(damaged) + cluster.connection().topicPrefix() + "\n");
    }
}
