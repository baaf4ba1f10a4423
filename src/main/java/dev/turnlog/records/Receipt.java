package dev.turnlog.records;

import dev.turnlog.model.MergeReport;
import dev.turnlog.support.Hashes;
import java.util.List;
import java.util.Map;

/**
 * A record of the {@code files} topic, in which the topology tells shippers what it has accepted and gives operators
 * each thread's counts. A receipt holds no text of any conversation.
 */
public sealed interface Receipt
        permits SnapshotVersion,
                ErasureNotice,
                Closure,
                Receipt.OriginReceipt,
                Receipt.FileQuestion,
                Receipt.FileProgress,
                Receipt.TitleReceipt,
                Receipt.Tally {
    record FileProgress(
            String threadId,
            Generation generation,
            long offset,
            long checksum,
            boolean atEnd,
            long stalls,
            List<FileState> files)
            implements Receipt {}

    /** Asks running shippers what they could send of the key's thread. */
    record FileQuestion(String id) implements Receipt {
        public static String key(String threadId) {
            return threadId + "/question";
        }
    }

    /** Whose a host's copy of the key's thread is. It outlasts an erasure, so that no other sender can take the thread over. */
    record OriginReceipt(String host, Attribution attribution, boolean isFirst) implements Receipt {
        public static String key(String threadId, String host) {
            return threadId + "/origin/" + Hashes.uuid(host);
        }
    }

    record TitleReceipt(String version) implements Receipt {}

    record Tally(
            int messageCount,
            MergeReport.MergeMode mode,
            List<String> warnings,
            long unreadableLines,
            Map<String, Long> unknownTypes,
            String status)
            implements Receipt {}
}
