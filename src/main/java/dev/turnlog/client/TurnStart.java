package dev.turnlog.client;

import java.util.List;

/** What came of {@link CodexThread#tryStartTurnIfIdle}. */
public sealed interface TurnStart {
    record Started(String turnId) implements TurnStart {}

    /** The items were not sent. */
    record Declined(Reason reason, List<RolloutItem> items) implements TurnStart {}

    enum Reason {
        USER_TURN_QUEUED,
        BUSY,
        PLAN_MODE
    }
}
