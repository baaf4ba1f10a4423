package dev.turnlog.client;

import dev.turnlog.model.Config;

/** An operation that a program submits to a {@link CodexThread}. */
public sealed interface Op {
    /** Starts a turn, once any running one has ended. The submission's id is the message's id in the history. */
    record UserInput(String text) implements Op {}

    /** Adds input to the turn that is running. The submission's id is the message's id in the history. */
    record Steer(String text) implements Op {}

    record Interrupt() implements Op {}

    /** Changes the settings that are not null. */
    record UpdateSettings(Config overrides) implements Op {}

    /** Answers a {@link ThreadEvent.ApprovalRequested}. */
    record Approval(String requestId, boolean accept) implements Op {}

    /** Interrupts any running turn, stores what the thread has written, and closes the handle. */
    record Shutdown() implements Op {}
}
