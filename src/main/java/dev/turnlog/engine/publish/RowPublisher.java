package dev.turnlog.engine.publish;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.store.Shares;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.Changes;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.history.Call;
import dev.turnlog.history.Rows;
import dev.turnlog.history.Tokens;
import dev.turnlog.history.Turn;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.FinishedTurn;
import dev.turnlog.model.TurnRow;
import dev.turnlog.model.UsageRow;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Topic;
import org.jspecify.annotations.Nullable;

/** Sends the rows that depend on the transcript alone: turns, finished turns, calls and usage.  */
final class RowPublisher {
    private final OpenThread thread;
    private final Ledger ledger;
    private final boolean turnsAreOld;

    /** If the turns are old, their ends are labelled so that they fire no trigger. */
    RowPublisher(OpenThread thread, boolean turnsAreOld) {
        this.thread = thread;
        this.ledger = new Ledger(thread);
        this.turnsAreOld = turnsAreOld;
    }

    /** A finished turn comes after its other rows. */
    void send(Changes changes) {
        for (Call call : changes.calls.values()) {
            if (!changes.undoneCalls.isEmpty()) {
                changes.undoneCalls.remove(call.rowKey());
            }
            sendCall(call, call.number() >= changes.firstNewCall);
        }
        changes.undoneCalls.forEach(key -> ledger.retract(Topic.CALLS, Excerpt.clean(key)));
        changes.periods.forEach(
                period -> sendUsage(requireNonNull(thread.rows.get(StoreTables.PERIOD_SHARES, period))));
        changes.turns.forEach(
                key -> sendTurn(key, requireNonNull(thread.current()).turn(key)));
    }

    CallRow sendCall(Call call, boolean isNew) {
        CallRow row = Rows.call(thread.id, call, requireNonNull(thread.current()).state.history);
        if (call.isUndone()) {
            ledger.retract(Topic.CALLS, Ledger.keyOf(row));
        } else {
            ledger.sendRow(Topic.CALLS, row, null, isNew);
        }
        return row;
    }

    /** Sends a period's row, or retracts it if no file that counts spent anything then. */
    UsageRow sendUsage(Shares shares) {
        Tokens spent = shares.sum(this::counts);
        UsageRow row = Rows.usage(thread.id, requireNonNull(shares.period()), spent);
        if (spent.equals(Tokens.NONE)) {
            ledger.retract(Topic.USAGE, Ledger.keyOf(row));
        } else {
            ledger.sendRow(Topic.USAGE, row);
        }
        return row;
    }

    /**
     * Sends a turn's row, or retracts it if there is no such turn.
     *
     * @param current the turn in the published generation. Without it, it may be one that a revert has undone.
     */
    void sendTurn(String key, @Nullable Turn current) {
        Shares shares = Shares.of(thread.rows.get(StoreTables.TURN_SHARES, key), null);
        Turn turn = current != null
                ? current
                : thread.state.reverted.stream()
                        .filter(shares.byGeneration()::containsKey)
                        .findFirst()
                        .map(generation -> thread.rows.get(StoreTables.TURNS, new StoreTables.Named(generation, key)))
                        .orElse(null);
        TurnRow row = turn == null ? null : Rows.turn(thread.id, turn, shares.sum(this::counts), current == null);
        if (turn == null || row == null) {
            ledger.retract(Topic.TURNS, Excerpt.clean("/" + key));
            return;
        }
        ledger.sendRow(Topic.TURNS, row);
        FinishedTurn end = Rows.finished(row, turn);
        if (end != null) {
            ledger.sendOnce(
                    end,
                    turnsAreOld,
                    current != null
                            && requireNonNull(thread.current()).state.history.isClosed(key));
        }
    }

    private boolean counts(String generation) {
        return generation.equals(thread.state.current) || thread.state.reverted.contains(generation);
    }
}
