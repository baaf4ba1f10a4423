package dev.turnlog.ops.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.streams.PurgingStore;
import dev.turnlog.support.DiskRoom;
import dev.turnlog.support.Scratch;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBooleanSupplier;
import org.apache.kafka.common.TopicPartition;

/** The embedded broker's data folder, in which nothing erased is left once {@link #clean} returns. */
public record EmbeddedDisk(Cluster cluster, DataFolder folder, Path root, Processing processing, BooleanSupplier stop)
        implements Disks {

    private static final Pattern THREAD_IN_LOG = Pattern.compile("thread (\\S+)");

    @Override
    public void requireRoom() {
        var room = new DiskRoom(root);
        Disks.require(room.neededToErase(), room.free(), "the disk that holds " + root);
    }

    @Override
    public void beginSegment(TopicPartition partition, long timestamp, Runnable append)
            throws IOException, InterruptedException {
        secure(partition);
    }

    @Override
    public void secure(TopicPartition partition) throws IOException, InterruptedException {
        ErasureJob.unlessStopped(folder.sweep(List.of(partition), stop));
    }

    @Override
    public List<String> clean(Deleted deleted) throws IOException, InterruptedException {
        var partitions = new LinkedHashSet<>(Disks.compacted(cluster, deleted.partitions()));
        // A job that was killed after it had dropped dead letters has left no trace of where their input was.
        Stream.of(Topic.ROLLOUT_EVENTS, Topic.SNAPSHOTS)
                .map(cluster::partitions)
                .forEach(partitions::addAll);
        ErasureJob.unlessStopped(folder.sweep(partitions, stop));

        for (Map.Entry<TopicPartition, Long> begun : deleted.begunUpTo().entrySet()) {
            await(() -> PurgingStore.purgedUpTo(
                            root.resolve("state"), cluster, begun.getKey().partition())
                    >= begun.getValue());
        }
        if (!deleted.threadIds().isEmpty()) {
            var cache = CacheFolder.of(root, cluster.connection().topicPrefix());
            if (!cache.discard()) {
                // A server that has it open saves seldom unless it is asked.
                Instant asked = cache.askToSave();
                await(() -> cache.discard() || cache.hasSavedAfter(asked));
            }
            Scratch.deleteAbandoned();
            emptyLogsAbout(deleted.threadIds());
        }
        return List.of();
    }

    private void await(IOBooleanSupplier condition) throws InterruptedException {
        ErasureJob.unlessStopped(processing.await(condition.asBooleanSupplier(), stop));
    }

    /** The stack trace of a rule that failed on a thread may quote it. Logs are appended to, so their writers go on unharmed. */
    private void emptyLogsAbout(Set<String> threadIds) throws IOException {
        try (DirectoryStream<Path> logs = Files.newDirectoryStream(root.resolve("logs"), "*.log.[0-9]")) {
            for (Path log : logs) {
                if (THREAD_IN_LOG
                        .matcher(new String(Files.readAllBytes(log), UTF_8))
                        .results()
                        .anyMatch(found -> threadIds.contains(found.group(1)))) {
                    Files.write(log, new byte[0]);
                }
            }
        }
    }
}
