package dev.turnlog.rules.table;

import static java.util.Objects.requireNonNullElseGet;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.records.Excerpt;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.Fact;
import dev.turnlog.support.Times;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the facts of turns. A thread that an older release assembled has none for its turns so far, until it is rebuilt. */
public final class TurnRecorder {
    /** The turn for tokens that no turn of the thread's own can have spent. Fallback keys count from 1. */
    private static final String BEFORE_TURNS = "turn-0";

    private final Recorder recorder;
    private final FactState state;
    private final FactStore store;

    TurnRecorder(Recorder recorder) {
        this.recorder = recorder;
        this.state = recorder.state;
        this.store = recorder.store;
    }

    /**
     * A turn begins, or one that has run before runs again.
     *
     * @param number its number among the turns that are not undone
     */
    public void begin(String key, long number, boolean explicit) {
        LineFacts line = recorder.line();
        TurnFacts turn = store.turn(key);
        if (turn == null) {
            turn = fresh(key);
            turn.inherited = line.inherited;
            // A fork's copy of a line has the time of the copying.
            if (line.inherited
                    && line.line.event() instanceof Event.TurnStarted started
                    && started.startedAtSeconds() != null) {
                turn.startedAt =
                        Times.tableMillis(Math.min(started.startedAtSeconds(), Integer.MAX_VALUE * 100L) * 1000);
            }
        } else if (explicit && turn.ending != MessageStatus.FAILED) {
            turn.ending = null;
        }
        turn.explicit |= explicit;
        turn.keptRuns++;
        state.turnKey = key;
        store.keepTurn(number, new KeptTurn(key, state.nextCall));
        store.put(turn);
        if (line.own) {
            store.spend(key, Tokens.NONE);
        }
        tune();
    }

    private TurnFacts fresh(String key) {
        var turn = new TurnFacts();
        turn.key = key;
        turn.startedAt = recorder.line().time();
        turn.lastActiveAt = turn.startedAt;
        return turn;
    }

    /** Takes up the newest turn, if it began before the tables existed. If it has ended, the rebuild will report it. */
    public void adopt(String key, boolean explicit, boolean open) {
        if (state.turnKey == null) {
            var turn = new TurnFacts();
            turn.key = key;
            turn.explicit = explicit && open;
            turn.ending = open ? null : MessageStatus.COMPLETED;
            turn.keptRuns = 1;
            state.turnKey = key;
            store.put(turn);
        }
    }

    private void changeNewest(Consumer<TurnFacts> change) {
        change(state.turnKey, change);
    }

    void change(@Nullable String key, Consumer<TurnFacts> change) {
        TurnFacts turn = key == null ? null : store.turn(key);
        if (turn != null) {
            change.accept(turn);
            store.put(turn);
        }
    }

    /** The newest turn, which had a fallback key and no answer, has been given its id. */
    public void rename(String key, long number) {
        TurnFacts turn = state.turnKey == null ? null : store.turn(state.turnKey);
        if (turn == null) {
            return;
        }
        Tokens spent = store.removeTurn(turn.key);
        TurnFacts earlier = store.turn(key);
        if (earlier != null) {
            earlier.keptRuns++;
            earlier.messages += turn.messages;
            turn = earlier;
        }
        turn.key = key;
        state.turnKey = key;
        store.put(turn);
        store.keepTurn(number, new KeptTurn(key, state.nextCall));
        if (recorder.line().own) {
            store.spend(key, spent);
        }
    }

    /** Settings that come after a turn's first output are for the next turn. */
    void tune() {
        changeNewest(turn -> {
            if (!turn.hasOutput && turn.ending == null) {
                turn.model = recorder.line().config.model();
                turn.effort = state.effort;
            }
        });
    }

    /**
     * The model has written something, or a tool has answered. Only such lines and prompts extend a turn that has no end event:
     * settings and injected context may be the first lines of the next.
     */
    public void output() {
        changeNewest(turn -> {
            turn.hasOutput = true;
            touch(turn);
        });
    }

    private void touch(TurnFacts turn) {
        Long time = recorder.line().time();
        turn.lastActiveAt = turn.ending == null && time != null ? time : turn.lastActiveAt;
    }

    /** Offers the turn's first request. A typed prompt takes the place of a goal, a task or speech. */
    public void request(Supplier<String> request, long position, boolean typed) {
        changeNewest(turn -> {
            boolean wanted =
                    typed ? !turn.promptIsTyped : turn.prompt == null && turn.ending == null && !turn.hasOutput;
            String text = wanted ? request.get() : "";
            if (!text.isBlank()) {
                turn.prompt = Excerpt.cut(text);
                turn.promptPosition = position;
                turn.promptIsTyped = typed;
            }
        });
    }

    public void answer(String text) {
        changeNewest(turn -> {
            turn.answerBefore = turn.answer;
            turn.answer = Excerpt.cut(text);
        });
    }

    void takeBackAnswer() {
        changeNewest(turn -> {
            turn.answer = turn.answerBefore;
            turn.answerBefore = null;
        });
    }

    /** A message has joined the newest turn. If that was undone, it no longer is. */
    public void messageAdded() {
        changeNewest(turn -> {
            turn.messages++;
            turn.keptRuns = Math.max(1, turn.keptRuns);
            touch(turn);
        });
    }

    /** What was taken for a message of this turn has proved to be none. */
    public void messageRemoved(@Nullable String turnKey, long position) {
        change(turnKey, turn -> {
            turn.messages--;
            if (turn.promptPosition == position) {
                turn.prompt = null;
                turn.promptIsTyped = false;
            }
        });
    }

    void rateLimit(double percent) {
        changeNewest(turn -> turn.rateLimitPercent = percent);
    }

    /** Returns the key of the turn that spent the current line's tokens. */
    String spender() {
        TurnFacts turn = state.turnKey == null ? null : store.turn(state.turnKey);
        if (turn != null && !turn.inherited) {
            touch(turn);
        } else {
            turn = requireNonNullElseGet(store.turn(BEFORE_TURNS), () -> fresh(BEFORE_TURNS));
            turn.model = recorder.line().config.model();
            turn.keptRuns = 1;
            turn.ending = MessageStatus.COMPLETED;
        }
        store.put(turn);
        return turn.key;
    }

    /** An event has ended the newest turn. */
    public void end(MessageStatus status, @Nullable String error) {
        changeNewest(turn -> {
            boolean first = turn.ending == null;
            touch(turn);
            turn.ending = first ? status : turn.ending;
            turn.answerBefore = null;
            // An error event between two turns belongs to neither.
            if (first || !(recorder.line().line.event() instanceof Event.Failed)) {
                describeEnd(turn, error);
            }
        });
        recorder.calls.turnEnded();
    }

    /** An end event has come for a turn that a later one has already put an end to. */
    public void endLate(String key, @Nullable String error) {
        change(key, turn -> describeEnd(turn, error));
    }

    private void describeEnd(TurnFacts turn, @Nullable String error) {
        if (error != null) {
            turn.ending = MessageStatus.FAILED;
            turn.error = Excerpt.cut(error);
        }
        if (recorder.line().line.fact() instanceof Fact.TurnEnd end) {
            turn.errorKind = end.errorKind() != null ? end.errorKind() : turn.errorKind;
            turn.durationMs = end.durationMs() != null ? end.durationMs() : turn.durationMs;
            turn.firstTokenMs = end.firstTokenMs() != null ? end.firstTokenMs() : turn.firstTokenMs;
        }
    }

    /** The newest turn is over, with or without an event, since another begins or a rollback has come. */
    public void leave() {
        TurnFacts turn = state.turnKey == null ? null : store.turn(state.turnKey);
        if (turn != null && turn.ending == null) {
            turn.ending = turn.explicit ? MessageStatus.ABANDONED : MessageStatus.COMPLETED;
            turn.answerBefore = null;
            store.put(turn);
        }
        recorder.calls.turnEnded();
    }

    /** The turns from one number up to, and without, another are undone. */
    public void undo(long from, long to) {
        long firstCall = state.nextCall;
        for (long number = from; number < to; number++) {
            KeptTurn kept = store.keptTurn(number);
            if (kept != null) {
                firstCall = Math.min(firstCall, kept.firstCall());
                change(kept.key(), turn -> turn.keptRuns = Math.max(0, turn.keptRuns - 1));
            }
        }
        recorder.calls.undo(firstCall);
    }
}
