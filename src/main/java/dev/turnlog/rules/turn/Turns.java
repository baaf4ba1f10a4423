package dev.turnlog.rules.turn;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Config;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.NoteKind;
import dev.turnlog.records.Message;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.turn.TurnState.Turn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Begins, names, ends and undoes turns. */
final class Turns {
    private final Assembly state;
    private final TurnState own;
    private final NativeStore store;
    private final Timeline timeline;
    private final Answers answers;

    Turns(Assembly state, NativeStore store, Timeline timeline, Answers answers) {
        this.state = state;
        this.own = state.turns;
        this.store = store;
        this.timeline = timeline;
        this.answers = answers;
    }

    /** The turn that output joins. */
    Turn forOutput(@Nullable String turnId) {
        Turn turn = own.turn;
        // Output that names a turn joins it even after its end.
        if (turn == null || !(turn.key.equals(turnId) || (turn.open && (turn.explicit || turnId == null)))) {
            return begin(turnId, false);
        }
        // Output has followed the last turn context, so that context named this turn and not the next.
        own.nextTurnKey = null;
        return turn;
    }

    /** The turn that input joins. Input steers an open turn that has a start event, and otherwise begins a new turn. */
    Turn forInput(@Nullable String turnId) {
        Turn turn = own.turn;
        return turn != null
                        && turn.open
                        && (turn.explicit || turn.key.equals(turnId) || turn.inputs + turn.answers == 0)
                ? turn
                : begin(turnId, false);
    }

    void apply(Event event) {
        if (event instanceof Event.TurnStarted started) {
            begin(started.turnId(), true);
            state.description.configure(new Config(null, null, null, null, started.mode()));
            state.outcome.read(event, store);
        } else if (event instanceof Event.TurnComplete complete) {
            end(complete.turnId(), event);
        } else if (event instanceof Event.TurnAborted aborted) {
            end(aborted.turnId(), event);
        } else if (event instanceof Event.Shutdown) {
            end(null, event);
        } else if (event instanceof Event.Failed) {
            state.outcome.read(event, store);
            answers.close(MessageStatus.FAILED);
            timeline.facts.turns.end(MessageStatus.FAILED, StatusRule.errorIn(event));
        } else if (event instanceof Event.Settings settings && settings.turnId() != null) {
            name(settings.turnId());
        } else if (event instanceof Event.RolledBack rollback) {
            undo(rollback.turns());
        }
    }

    private Turn begin(@Nullable String turnId, boolean explicit) {
        leave();
        String given = turnId != null ? turnId : own.nextTurnKey;
        var turn = new Turn();
        turn.explicit = explicit;
        turn.keyIsFallback = given == null;
        own.turnsBegun++;
        turn.key = given != null ? given : "turn-" + own.turnsBegun;
        own.turn = turn;
        own.nextTurnKey = null;
        state.inputs.closeInput();
        state.outcome.answered(null);
        answers.beginTurn();
        state.meter.beginTurn();
        own.newestTurnStart = state.timeline.nextPosition;
        timeline.facts.turns.begin(turn.key, own.turnsKept, explicit);
        store.mark(NativeStore.Index.TURN, Long.toString(own.turnsKept++), state.timeline.nextPosition);
        return turn;
    }

    /** Closes the newest turn, if no event has ended it, because another begins or it is undone. */
    private void leave() {
        if (own.turn != null) {
            answers.close(own.turn.explicit && own.turn.open ? MessageStatus.ABANDONED : MessageStatus.COMPLETED);
            own.turn.open = false;
            timeline.facts.turns.leave();
            if (own.turn.answers == 0) {
                store.mark(NativeStore.Index.UNANSWERED_TURN, own.turn.key, own.newestTurnStart);
            }
        }
    }

    /** A turn context names the open turn if that has no name and no answer yet, else the next turn. */
    private void name(String turnId) {
        Turn turn = own.turn;
        if (turn != null && turn.key.equals(turnId)) {
            return;
        }
        if (turn == null || !turn.open || !turn.keyIsFallback || turn.answers > 0) {
            own.nextTurnKey = own.isOpen() && turn != null && turn.explicit ? null : turnId;
            return;
        }
        turn.key = turnId;
        turn.keyIsFallback = false;
        timeline.facts.turns.rename(turnId, own.turnsKept - 1);
        for (long position = own.newestTurnStart; position < state.timeline.nextPosition; position++) {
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
            timeline.facts.turns.endLate(requireNonNull(turnId), StatusRule.errorIn(event));
            return;
        }
        state.outcome.read(event, store);
        MessageStatus status = switch (state.outcome.status) {
            case ERRORED -> MessageStatus.FAILED;
            case INTERRUPTED, SHUTDOWN -> MessageStatus.INTERRUPTED;
            default -> MessageStatus.COMPLETED;
        };
        answers.close(status);
        timeline.facts.turns.end(status, StatusRule.errorIn(event));
        state.inputs.closeInput();
        if (own.turn != null) {
            own.turn.open = false;
        }
    }

    /**
     * Whether an end event is for a turn before the newest. An id that no turn has, as in a review, means the newest.
     */
    private boolean endsAnEarlierTurn(@Nullable String turnId) {
        return turnId != null
                && !turnId.equals(timeline.turnKey())
                && (store.mark(NativeStore.Index.MESSAGE_ID, timeline.nativeTurnKey(turnId)) != null
                        || store.mark(NativeStore.Index.UNANSWERED_TURN, turnId) != null);
    }

    /** Counts turns as Codex's reader does: a steered turn is one, and so is a turn that only compacts. */
    private void undo(long count) {
        leave();
        long undone = Math.max(0, Math.min(count, own.turnsKept));
        if (undone > 0) {
            own.turnsKept -= undone;
            timeline.facts.turns.undo(own.turnsKept, own.turnsKept + undone);
            timeline.removeAll(startOf(own.turnsKept), state.timeline.nextPosition);
            own.newestTurnStart = startOf(own.turnsKept - 1);
            state.outcome.answered(null);
        }
        state.inputs.clear();
        timeline.note(NoteKind.ROLLBACK, undone + (undone == 1 ? " turn undone" : " turns undone"), List.of());
    }

    private long startOf(long turnNumber) {
        return requireNonNullElse(store.mark(NativeStore.Index.TURN, Long.toString(turnNumber)), 0L);
    }
}
