package dev.turnlog.transcript.ccweb;

import org.jspecify.annotations.Nullable;

/**
 * A snapshot's top-level fields, without its messages.
 *
 * @param threadId its agent's thread, or null if it has none yet or belongs to an agent that turnlog does not read
 * @param baseIndex {@code historySnapshotBaseIndex}: how many earlier messages it says it has trimmed away
 * @param count {@code historySnapshotCount}: how many messages it says it has kept
 * @param entries how many messages it really has, not counting persistence notices
 * @param unusable which of its entries were left out and why, or null if none was
 */
public record Snapshot(
        @Nullable String sessionId,
        String agent,
        @Nullable String threadId,
        @Nullable String title,
        @Nullable String folder,
        @Nullable String updated,
        @Nullable Long baseIndex,
        @Nullable Long count,
        int entries,
        @Nullable String unusable) {}
