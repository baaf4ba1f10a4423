package dev.turnlog.ops;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Receipt.FileProgress;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.support.Times;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Finds the running threads that nothing has been added to for some time, and the closures that end their turns. */
public final class SilentThreads {
    private SilentThreads() {}

    public record Silent(Instant updatedAt, Closure closure) {}

    /** In the order of their ids. A thread whose sub-agent is at work is not silent. */
    public static List<Silent> since(Cluster cluster, Instant time) {
        // The lengths are read first, so that a thread that goes on meanwhile is not closed at its new one.
        Map<String, List<Receipt>> receipts = HostRecords.receiptsByThread(cluster);
        SortedMap<String, ThreadHead> heads = TopicScan.heads(cluster);
        var active = new HashSet<String>();
        heads.values().stream().filter(head -> !updatedAt(head).isBefore(time)).forEach(head -> {
            for (ThreadHead each = head; each != null && active.add(each.threadId()); ) {
                each = heads.get(requireNonNullElse(each.parentThreadId(), ""));
            }
        });
        return heads.values().stream()
                .filter(head -> head.status() == ThreadStatus.RUNNING && !active.contains(head.threadId()))
                .flatMap(head -> closuresOf(receipts.getOrDefault(head.threadId(), List.of()))
                        .map(closure -> new Silent(updatedAt(head), closure)))
                .toList();
    }

    private static Instant updatedAt(ThreadHead head) {
        return requireNonNullElse(Times.parse(head.updatedAt()), Instant.EPOCH);
    }

    /** The receipts do not say which copy of the thread's newest file counts, so each gets one. */
    private static Stream<Closure> closuresOf(List<Receipt> receipts) {
        List<FileProgress> files = receipts.stream()
                .filter(FileProgress.class::isInstance)
                .map(FileProgress.class::cast)
                .toList();
        return files.stream().map(FileProgress::generation).max(Generation.ORDER).stream()
                .flatMap(newest ->
                        files.stream().filter(file -> file.generation().hasBytesOf(newest)))
                .map(file -> new Closure(file.threadId(), Extent.FileLength.of(file.generation(), file.offset())))
                .distinct();
    }
}
