package dev.turnlog.kafka.embedded;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.model.Connection;
import dev.turnlog.records.Topic;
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
 * The embedded broker does not sync each write, so a power cut can take the tail off any log, each by a different length.
 * This notices, and has all that is derived made again from the input. Shippers then send what the input has lost.
 */
public final class PowerCut {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    private final Path root;

    /** Present while a broker runs or after it was killed. It holds the machine's boot. */
    private final Path running;

    /** Present once logs may have been cut. It lists the sets that have been rebuilt since. */
    private final Path damaged;

    /** The broker's own last record of its logs' ends, kept until they have been compared. */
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
            // A killed process loses nothing that it wrote. A machine that went down may have.
            if (!Files.readString(running).equals(boot())) {
                DataFolder.writeDurably(damaged, "");
            } else if (!Files.exists(ends) && Files.exists(checkpoint)) {
                DataFolder.writeDurably(ends, Files.readString(checkpoint));
            }
        }
        DataFolder.writeDurably(running, boot());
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
                DataFolder.writeDurably(damaged, "");
            }
        }
        Files.delete(ends);
    }

    boolean isChecked() {
        return Files.exists(running) && !Files.exists(ends);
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
        DataFolder.writeDurably(
                damaged, Files.readString(damaged) + cluster.connection().topicPrefix() + "\n");
    }
}
