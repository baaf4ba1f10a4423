package dev.turnlog.records;

import dev.turnlog.model.MergeReport;
import java.util.List;
import java.util.Map;

/** What the topology tells shippers and operators through the files topic. It holds no text of any thread. */
public sealed interface Receipt permits SnapshotVersion, Receipt.FileProgress, Receipt.TitleReceipt, Receipt.Tally {
    record FileProgress(
            String threadId,
            Generation generation,
            long offset,
            long checksum,
            boolean atEnd,
            long stalls,
            List<FileState> files)
            implements Receipt {}

    record TitleReceipt(String version) implements Receipt {}

    record Tally(
            int messageCount,
            MergeReport.MergeMode mode,
            List<String> warnings,
            long unreadableLines,
            Map<String, Long> unknownTypes)
            implements Receipt {}
}
