package dev.turnlog.rules.rollout;

import dev.turnlog.model.Config;
import dev.turnlog.model.NoteKind;
import dev.turnlog.model.Usage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one line of a rollout says. */
public sealed interface Event {
    /**
     * A {@code session_meta} line. Only a file's first one is its own.
     *
     * @param copiedFrom the thread whose lines this file may open with
     */
    record Header(
            String threadId,
            @Nullable String timestamp,
            @Nullable String cwd,
            @Nullable String codexVersion,
            @Nullable String forkedFrom,
            @Nullable String parentThreadId,
            @Nullable String copiedFrom,
            boolean subagent,
            boolean paginated,
            @Nullable HistoryBase base,
            long firstOwnOrdinal)
            implements Event {}

    /** The prefix of another file that a paginated rollout continues. */
    record HistoryBase(String rolloutId, long endOffset) {}

    record TurnStarted(
            @Nullable String turnId,
            @Nullable Long startedAtSeconds,
            @Nullable String mode) implements Event {}

    record TurnComplete(
            @Nullable String turnId,
            @Nullable String lastAgentMessage,
            @Nullable String error) implements Event {}

    record TurnAborted(@Nullable String turnId, String reason) implements Event {}

    record Failed(String message) implements Event {}

    record Shutdown() implements Event {}

    record Settings(@Nullable String turnId, Config config) implements Event {}

    /** Input as the user saw it: proof that someone sent it. */
    record UserEvent(
            @Nullable String turnId, @Nullable String clientId, String text, List<Picture> pictures, boolean hasAudio)
            implements Event {}

    /**
     * Input as the model saw it, which may as well be context that Codex put there.
     *
     * @param otherwise what it is unless someone sent it
     * @param marked whether its text or its metadata look like injected context
     */
    record UserItem(String text, List<Picture> pictures, Event otherwise, boolean marked) implements Event {}

    /** Assistant text or reasoning. Codex mostly stores each fragment on two channels. */
    record Output(@Nullable String turnId, boolean reasoning, Channel channel, List<String> fragments)
            implements Event {}

    enum Channel {
        EVENT,
        ITEM,
        /** Has no twin. */
        ALONE
    }

    /** A call. Hosted tools have no result line, so theirs comes with it. */
    record ToolCall(
            @Nullable String callId,
            String name,
            String input,
            @Nullable String output,
            List<Picture> pictures) implements Event {

        /** In code mode, this call runs a script that makes the real calls. */
        public boolean isScript() {
            return name.equals("exec");
        }

        /** Codex 0.98 hands this call's image to the model as if the user had sent it. */
        public boolean viewsImage() {
            return name.equals("view_image");
        }
    }

    /** A finished call that a script made. */
    record InnerCall(String callId, String name, String input, String output) implements Event {}

    record ToolResult(String callId, String output, List<Picture> pictures) implements Event {}

    /** A sub-agent's message to this thread. */
    record Reply(@Nullable String agentPath, @Nullable String threadId, String text) implements Event {}

    /** Content that is a note. */
    record Aside(NoteKind kind, String text, List<Picture> pictures) implements Event {}

    record Compacted(String summary) implements Event {}

    record RolledBack(long turns) implements Event {}

    record TokenCount(Usage total, @Nullable Usage last) implements Event {}

    /** The usage of one model request, with a fingerprint that only a repeat of it has. */
    record UsageRecord(long fingerprint, Usage usage) implements Event {}

    /** A known type that holds nothing for a history. */
    record Skipped() implements Event {}

    record Unknown(String type) implements Event {}
}
