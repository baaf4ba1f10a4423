package dev.turnlog.rules.turn;

import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.ContentStore;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Payload;
import dev.turnlog.rules.rollout.Event;
import org.jspecify.annotations.Nullable;

/** How the thread stands. {@link #error} is set only while the status is {@code ERRORED}. */
public final class Outcome {
    public ThreadStatus status = ThreadStatus.PENDING_INIT;

    /** The newest turn's answer. It is published only while the status is {@code COMPLETED}. */
    public @Nullable Payload lastAgentMessage;

    public @Nullable Payload error;

    /** The error as the tables have it. */
    public @Nullable String shortError;

    void read(Event event, ContentStore contents) {
        ThreadStatus next = StatusRule.after(status, event);
        if (next != null) {
            status = next;
            error = contents.optionalText(StatusRule.errorIn(event));
            shortError = Excerpt.cut(StatusRule.errorIn(event));
            lastAgentMessage = next == ThreadStatus.COMPLETED && event instanceof Event.TurnComplete complete
                    ? contents.optionalText(complete.lastAgentMessage())
                    : null;
        }
    }

    /** For a turn that no event will report on, as in files from before Codex had turn events. */
    void assumeCompleted() {
        status = ThreadStatus.COMPLETED;
        error = null;
        shortError = null;
    }

    void answered(@Nullable Payload text) {
        lastAgentMessage = text;
    }
}
