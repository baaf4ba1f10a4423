package dev.turnlog.records;

import dev.turnlog.model.MergeReport;
import java.util.List;
import java.util.Map;

/** What the topology tells shippers and operators through the files topic. It holds no text of any thread. */
public sealed interface Progress permits SnapshotVersion, Progress.FileProgress, Progress.TitleReceipt, Progress.Tally {
    record FileProgress(
            String threadId,
            Generation generation,
            long offset,
            long checksum,
            boolean atEnd,
            long stalls,
            List<FileState> files)
            implements Progress {}

    record TitleReceipt(String version) implements Progress {}

    record Tally(
            int messageCount,
            MergeReport.MergeMode mode,
            List<String> warnings,
            long unreadableLines,
            Map<String, Long> unknownTypes)
            implements Progress {}
}
