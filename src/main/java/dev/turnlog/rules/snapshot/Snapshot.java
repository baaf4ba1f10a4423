package dev.turnlog.rules.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * A snapshot without its messages.
 *
 * @param threadId its Codex thread, or null if it has none yet or belongs to another agent
 * @param entries its messages, less the persistence notices
 */
public record Snapshot(
        @Nullable String sessionId,
        String agent,
        @Nullable String threadId,
        @Nullable String title,
        @Nullable String updated,
        @Nullable Long baseIndex,
        @Nullable Long count,
        int entries) {

    public boolean isCodex() {
        return agent.equals("codex");
    }
}
