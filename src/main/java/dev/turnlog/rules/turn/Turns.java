package dev.turnlog.rules.turn;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Config;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.NoteKind;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.Message;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.turn.Assembly.Turn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Begins, names, ends and undoes turns. */
final class Turns {
    private final Assembly state;
    private final NativeStore store;
    private final Timeline timeline;
    private final Answers answers;

    Turns(Assembly state, NativeStore store, Timeline timeline, Answers answers) {
        this.state = state;
        this.store = store;
        this.timeline = timeline;
        this.answers = answers;
    }

    boolean isOpen() {
        return state.turn != null && state.turn.open;
    }

    /** The turn that output joins. */
    Turn forOutput(@Nullable String turnId) {
        Turn turn = state.turn;
        // Output that names a turn joins it even after its end.
        if (turn == null || !(turn.key.equals(turnId) || (turn.open && (turn.explicit || turnId == null)))) {
            return begin(turnId, false);
        }
        // A context that output follows was for this turn.
        state.nextTurnKey = null;
        return turn;
    }

    /** Input steers a turn that has a start event. In other files each input begins a turn. */
    Turn forInput(@Nullable String turnId) {
        Turn turn = state.turn;
        return turn != null
                        && turn.open
                        && (turn.explicit || turn.key.equals(turnId) || turn.inputs + turn.answers == 0)
                ? turn
                : begin(turnId, false);
    }

    void apply(Event event) {
        if (event instanceof Event.TurnStarted started) {
            begin(started.turnId(), true);
            state.config = state.config.updatedBy(new Config(null, null, null, null, started.mode()));
            setStatus(event);
        } else if (event instanceof Event.TurnComplete complete) {
            end(complete.turnId(), event);
        } else if (event instanceof Event.TurnAborted aborted) {
            end(aborted.turnId(), event);
        } else if (event instanceof Event.Shutdown) {
            end(null, event);
        } else if (event instanceof Event.Failed) {
            setStatus(event);
            answers.close(MessageStatus.FAILED);
        } else if (event instanceof Event.Settings settings && settings.turnId() != null) {
            name(settings.turnId());
        } else if (event instanceof Event.RolledBack rollback) {
            undo(rollback.turns());
        }
    }

    private Turn begin(@Nullable String turnId, boolean explicit) {
        leave();
        String given = turnId != null ? turnId : state.nextTurnKey;
        var turn = new Turn();
        turn.explicit = explicit;
        turn.keyIsFallback = given == null;
        state.turnsBegun++;
        turn.key = given != null ? given : "turn-" + state.turnsBegun;
        state.turn = turn;
        state.nextTurnKey = null;
        state.lastInput = null;
        state.lastAgentMessage = null;
        state.twins = new Twins();
        state.meter.beginTurn();
        state.newestTurnStart = state.nextPosition;
        store.mark(NativeStore.Index.TURN, Long.toString(state.turnsKept++), state.nextPosition);
        return turn;
    }

    /** Leaves a turn that no event has ended. */
    private void leave() {
        if (state.turn != null) {
            answers.close(state.turn.explicit && state.turn.open ? MessageStatus.ABANDONED : MessageStatus.COMPLETED);
            state.turn.open = false;
            if (state.turn.answers == 0) {
                store.mark(NativeStore.Index.UNANSWERED_TURN, state.turn.key, state.newestTurnStart);
            }
        }
    }

    /** A turn context names the open turn if that has no name and no answer yet, else the next turn. */
    private void name(String turnId) {
        Turn turn = state.turn;
        if (turn != null && turn.key.equals(turnId)) {
            return;
        }
        if (turn == null || !turn.open || !turn.keyIsFallback || turn.answers > 0) {
            state.nextTurnKey = isOpen() && turn != null && turn.explicit ? null : turnId;
            return;
        }
        turn.key = turnId;
        turn.keyIsFallback = false;
        for (long position = state.newestTurnStart; position < state.nextPosition; position++) {
            Message message = store.message(position);
            if (message != null) {
                Message.Builder named = message.edit();
                named.turnId = turnId;
                store.amend(named.build());
            }
        }
    }

    private void end(@Nullable String turnId, Event event) {
        if (endsAnEarlierTurn(turnId)) {
            return;
        }
        setStatus(event);
        answers.close(
                switch (state.status) {
                    case ERRORED -> MessageStatus.FAILED;
                    case INTERRUPTED, SHUTDOWN -> MessageStatus.INTERRUPTED;
                    default -> MessageStatus.COMPLETED;
                });
        state.lastInput = null;
        if (state.turn != null) {
            state.turn.open = false;
        }
    }

    /** An id that no turn has, as at the end of a review, means the open turn. */
    private boolean endsAnEarlierTurn(@Nullable String turnId) {
        return turnId != null
                && !turnId.equals(timeline.turnKey())
                && (store.mark(NativeStore.Index.MESSAGE_ID, timeline.nativeTurnKey(turnId)) != null
                        || store.mark(NativeStore.Index.UNANSWERED_TURN, turnId) != null);
    }

    private void setStatus(Event event) {
        ThreadStatus status = StatusRule.after(state.status, event);
        if (status != null) {
            state.status = status;
            state.error = store.optionalText(StatusRule.errorIn(event));
            state.lastAgentMessage = status == ThreadStatus.COMPLETED && event instanceof Event.TurnComplete complete
                    ? store.optionalText(complete.lastAgentMessage())
                    : null;
        }
    }

    /** Counts turns as Codex's reader does: a steered turn is one, and so is a turn that only compacts. */
    private void undo(long count) {
        leave();
        long undone = Math.max(0, Math.min(count, state.turnsKept));
        if (undone > 0) {
            state.turnsKept -= undone;
            timeline.remove(startOf(state.turnsKept), state.nextPosition);
            state.newestTurnStart = startOf(state.turnsKept - 1);
            state.lastAgentMessage = null;
        }
        state.lastInput = null;
        state.candidates.clear();
        timeline.note(NoteKind.ROLLBACK, undone + (undone == 1 ? " turn undone" : " turns undone"), List.of());
    }

    private long startOf(long turnNumber) {
        return requireNonNullElse(store.mark(NativeStore.Index.TURN, Long.toString(turnNumber)), 0L);
    }
}
