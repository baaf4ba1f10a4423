package dev.turnlog.client;

import dev.turnlog.model.Config;

/** What a program asks of a {@link CodexThread}. */
public sealed interface Op {
    /** Starts a turn, once any running one has ended. The submission's id is the message's id in the history. */
    record UserInput(String text) implements Op {}

    /** Joins the running turn. The submission's id is the message's id in the history. */
    record Steer(String text) implements Op {}

    record Interrupt() implements Op {}

    /** Changes the settings that are not null. */
    record UpdateSettings(Config overrides) implements Op {}

    /** Answers a {@link ThreadEvent.ApprovalRequested}. */
    record Approval(String requestId, boolean accept) implements Op {}

    /** Interrupts any turn, stores what there is, and ends the handle. */
    record Shutdown() implements Op {}
}
