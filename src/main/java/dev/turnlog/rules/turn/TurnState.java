package dev.turnlog.rules.turn;

import dev.turnlog.model.Usage;
import org.jspecify.annotations.Nullable;

/** The state that {@link Turns} owns. */
public final class TurnState {
    /** The position at which the newest turn that is not undone begins. */
    public long newestTurnStart;

    /** All turns so far. It only grows, so a key that is made from it never repeats. */
    long turnsBegun;

    /** The turns that are not undone. The store has the start of each, under its number from 0. */
    long turnsKept;

    /** A key that a turn context gave ahead of its turn. */
    @Nullable
    String nextTurnKey;

    /** The newest turn, also after it has ended. */
    @Nullable
    Turn turn;

    boolean isOpen() {
        return turn != null && turn.open;
    }

    /** One run of the agent. {@link Inputs} and {@link Answers} count what they add to it. */
    static final class Turn {
        String key = "";
        boolean keyIsFallback;

        /** Whether a start event began it, so that an end event will end it. */
        boolean explicit;

        boolean open = true;
        int inputs;
        int answers;
        int calls;

        /** Tokens that were spent while no assistant message was open. The turn's next one gets them. */
        Usage unshared = Usage.NONE;
    }
}
