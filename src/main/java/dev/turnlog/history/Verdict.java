package dev.turnlog.history;

import dev.turnlog.model.CallStatus;
import org.jspecify.annotations.Nullable;

/** How a call went, by one line's account. A call keeps the one that rests on the best evidence. */
public record Verdict(
        CallStatus status,
        Evidence evidence,
        @Nullable Long exitCode,
        @Nullable Long durationMs) {

    /** What a status rests on, weakest first. */
    public enum Evidence {
        NONE,
        /** That there is an output at all. */
        OUTPUT,
        /** What the agent put on the output. */
        HEADER,
        /** A line that reports the call's end. */
        END_EVENT
    }
}
