package dev.turnlog.client;

import dev.turnlog.model.Config;
import dev.turnlog.model.ThreadStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event that a {@link CodexThread} reports. A {@code json} field holds Codex's own JSON, as text. */
public sealed interface ThreadEvent {
    record TurnBegan(String turnId) implements ThreadEvent {}

    record TextDelta(String turnId, String text) implements ThreadEvent {}

    /** A message, tool call or the like has finished. Only an assistant's message has a text. */
    record ItemCompleted(
            String turnId, String type, @Nullable String text, String json) implements ThreadEvent {}

    /** A turn has ended, with the status {@code COMPLETED}, {@code INTERRUPTED} or {@code ERRORED}. */
    record TurnEnded(
            String turnId,
            ThreadStatus status,
            @Nullable String lastAgentMessage,
            @Nullable String error) implements ThreadEvent {}

    /** Codex waits for an {@link Op.Approval} with this id. */
    record ApprovalRequested(String requestId, String method, String json) implements ThreadEvent {}

    record SettingsChanged(Config config) implements ThreadEvent {}

    record SubmissionFailed(String submissionId, String reason) implements ThreadEvent {}

    /** These {@link Op.Steer} inputs and injected items never reached the model, because their turn ended first. */
    record InputDropped(List<String> steerIds, List<RolloutItem> items) implements ThreadEvent {}

    /** The buffer was full, and this many events are missing here. The status and the history are still right. */
    record EventsLost(long count) implements ThreadEvent {}

    /** The last event after a shutdown. */
    record ShutdownComplete() implements ThreadEvent {}

    /** Any other message from Codex. */
    record Other(String method, String json) implements ThreadEvent {}
}
