package dev.turnlog.client;

import java.util.List;

/** The outcome of {@link CodexThread#tryStartTurnIfIdle}. */
public sealed interface TurnStart {
    record Started(String turnId) implements TurnStart {}

    /** No turn was started, and the items are handed back unsent. */
    record Declined(Reason reason, List<RolloutItem> items) implements TurnStart {}

    enum Reason {
        USER_TURN_QUEUED,
        BUSY,
        PLAN_MODE
    }
}
