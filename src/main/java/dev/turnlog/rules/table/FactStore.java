package dev.turnlog.rules.table;

import org.jspecify.annotations.Nullable;

/** What the {@link Recorder} keeps of one file besides its {@link FactState}. Facts are changed in place, and then put. */
public interface FactStore {
    @Nullable
    TurnFacts turn(String key);

    void put(TurnFacts turn);

    /** Forgets a turn, and returns what it has spent. */
    Tokens removeTurn(String key);

    @Nullable
    KeptTurn keptTurn(long number);

    void keepTurn(long number, KeptTurn turn);

    @Nullable
    CallFacts call(long number);

    void put(CallFacts call);

    /** The number of the newest call that had this id, or -1. */
    long callNumber(String callId);

    void numberCall(String callId, long number);

    /** Says that the rows of the calls from one number up to, and without, another may have changed or gone. */
    void touchCalls(long from, long to);

    /** Adds to what this file itself spent on a turn. Also nothing is added, to say that the turn is this file's own. */
    void spend(String turnKey, Tokens tokens);

    void spend(Period period, Tokens tokens);

    @Nullable
    LongText longText(long position);

    void put(long position, LongText text);
}
