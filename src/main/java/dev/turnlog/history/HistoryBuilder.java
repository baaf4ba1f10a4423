package dev.turnlog.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.support.Times;
import org.jspecify.annotations.Nullable;

/**
 * Makes the messages and the rows of one transcript, from what a reader says of each line. The reader first moves to the line
 * with {@link #at}, and then calls the parts below. The result depends on those calls alone.
 */
public final class HistoryBuilder {
    public final String threadId;
    public final HistoryState state;
    public final Turns turns = new Turns(this);
    public final Inputs inputs = new Inputs(this);
    public final Answers answers = new Answers(this);
    public final Calls calls = new Calls(this);
    public final Rewinds rewinds = new Rewinds(this);
    public final Closing closing = new Closing(this);
    public final Spend spend = new Spend(this);
    public final Timeline timeline = new Timeline(this);

    final HistoryStore store;
    final HistoryStore.EntryStore entries;
    final ReplyPattern replies;

    @Nullable
    String timestamp;

    LineOrigin origin = LineOrigin.OWN;
    private @Nullable Long millis;

    public HistoryBuilder(String threadId, HistoryState state, HistoryStore store, ReplyPattern replies) {
        this.threadId = threadId;
        this.state = state;
        this.store = store;
        this.entries = store.entries();
        this.replies = replies;
    }

    /** Moves to a line. Of a line that is only {@link LineOrigin#CONTEXT}, the reader reports no more than its settings. */
    public void at(@Nullable String lineTimestamp, LineOrigin lineOrigin) {
        timestamp = lineTimestamp;
        origin = lineOrigin;
        millis = null;
        if (origin != LineOrigin.CONTEXT && timestamp != null) {
            state.description.updatedAt = timestamp;
        }
    }

    /** The line's time. It is parsed only when wanted, since many lines need none. */
    @Nullable
    Long millis() {
        if (millis == null) {
            millis = Times.tableMillis(timestamp);
        }
        return millis;
    }

    /** Says where the thread came from. If that is said several times, the first counts. */
    public void identify(Origin threadOrigin) {
        state.rows.origin = requireNonNullElse(state.rows.origin, threadOrigin);
    }

    /** All that has come so far has proved to be a fork's copy of its parent's lines. */
    public void inheritAll() {
        for (long number = state.nextCall() - 1; number >= 0 && !store.calls().get(number).inherited; number--) {
            Call call = store.calls().get(number);
            call.inherited = true;
            store.calls().put(call);
        }
        for (long number = state.turnsKept - 1; number >= 0; number--) {
            Turn turn = requireNonNull(
                    store.turn(requireNonNull(store.keptTurn(number)).key()));
            if (turn.inherited) {
                break;
            }
            turn.inherited = true;
            store.put(turn);
        }
        spend.takeBack();
        if (state.inheritedBefore < state.nextPosition) {
            state.inheritedBefore = state.nextPosition;
            store.touchAll();
        }
    }

    /** Sets what affects the requests from here on. A null tier stays as it was. */
    public void tune(@Nullable String effort, @Nullable String tier) {
        state.rows.effort = effort;
        state.rows.tier = requireNonNullElse(tier, state.rows.tier);
        if (origin != LineOrigin.CONTEXT) {
            turns.takeSettings();
        }
    }
}
