package dev.turnlog.records;

import dev.turnlog.model.Config;
import dev.turnlog.model.MergeReport;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Spending;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.Usage;
import dev.turnlog.model.Warning;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A thread's own record in the history topic, with everything but its messages and notes. It is written last in each
 * change, and its sums of checksums let a reader tell when it has received the whole change.
 */
public record ThreadHead(
        String threadId,
        @Nullable Payload title,
        ThreadStatus status,
        @Nullable Payload lastAgentMessage,
        @Nullable Payload error,
        @Nullable String forkedFrom,
        @Nullable String parentThreadId,
        long inheritedBefore,
        @Nullable String codexVersion,
        @Nullable String sessionId,
        @Nullable String createdAt,
        @Nullable String updatedAt,
        int messageCount,
        Config config,
        Usage usage,
        List<Spending> spending,
        MergeReport merge,
        List<Warning> warnings,
        long unreadableLines,
        Map<String, Long> unknownTypes,
        List<Sighting> provenance,
        long historySum,
        long setAsideSum) {}
