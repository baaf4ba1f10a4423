package dev.turnlog.model;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Everything about a thread except its messages and notes.
 *
 * @param inheritedBefore native messages before this position came from the thread that this one was forked from
 * @param sessionId the id that cc-web gave to the thread's snapshot
 * @param messageCount the number of messages in the canonical view
 * @param usage the tokens that this thread itself spent, which {@code spending} breaks down by day and model
 * @param provenance where its files were seen. Unlike the other fields, this depends on more than the files' content.
 */
public record HistoryThread(
        String threadId,
        @Nullable String title,
        ThreadStatus status,
        @Nullable String lastAgentMessage,
        @Nullable String error,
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
        List<Sighting> provenance) {

    public HistoryThread {
        spending = List.copyOf(spending);
        warnings = List.copyOf(warnings);
        unknownTypes = Collections.unmodifiableMap(new TreeMap<>(unknownTypes));
        provenance = List.copyOf(provenance);
    }
}
