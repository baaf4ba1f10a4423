package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.rules.table.CallFacts;
import dev.turnlog.rules.table.FactStore;
import dev.turnlog.rules.table.KeptTurn;
import dev.turnlog.rules.table.LongText;
import dev.turnlog.rules.table.Period;
import dev.turnlog.rules.table.Tokens;
import dev.turnlog.rules.table.TurnFacts;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.StoreTables.Named;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One generation's facts. Changes wait in memory, so a range writes each once. */
final class StoredFacts implements FactStore {
    /** The most stored calls that one range reads again, when their turn ends or is undone. */
    private static final int TOUCHED_CALLS = 5000;

    private final ThreadUpdate thread;
    private final String generation;
    private final FactEdits edits = new FactEdits();
    private final Map<String, TurnFacts> readTurns = new HashMap<>();
    private final Map<String, Long> callNumbers = new HashMap<>();
    private final Map<String, Shares> turnShares = new LinkedHashMap<>();
    private final Map<Period, Shares> periodShares = new LinkedHashMap<>();
    private final Map<Long, LongText> texts = new HashMap<>();
    private final Set<Long> changedCalls = new HashSet<>();
    private int touched;

    StoredFacts(ThreadUpdate thread, String generation) {
        this.thread = thread;
        this.generation = generation;
        edits.firstNewCall = thread.generation(generation).assembly.facts.nextCall;
    }

    @Override
    public @Nullable TurnFacts turn(String key) {
        return edits.turns.containsKey(key)
                ? edits.turns.get(key)
                : readTurns.computeIfAbsent(
                        key, unused -> thread.get(StoreTables.TURN_FACTS, new Named(generation, key)));
    }

    @Override
    public void put(TurnFacts turn) {
        edits.turns.put(turn.key(), turn);
    }

    @Override
    public Tokens removeTurn(String key) {
        edits.turns.put(key, null);
        return requireNonNullElse(sharesOf(key).byGeneration().remove(generation), Tokens.NONE);
    }

    @Override
    public @Nullable KeptTurn keptTurn(long number) {
        return thread.get(StoreTables.KEPT_TURNS, new At(generation, number));
    }

    @Override
    public void keepTurn(long number, KeptTurn turn) {
        thread.put(StoreTables.KEPT_TURNS, new At(generation, number), turn);
    }

    @Override
    public @Nullable CallFacts call(long number) {
        CallFacts call = edits.calls.get(number);
        return call != null ? call : thread.get(StoreTables.CALL_FACTS, new At(generation, number));
    }

    @Override
    public void put(CallFacts call) {
        edits.calls.put(call.number(), call);
        changedCalls.add(call.number());
    }

    @Override
    public long callNumber(String callId) {
        return callNumbers.computeIfAbsent(callId, unused -> {
            Mark mark = thread.get(StoreTables.CALL_NUMBERS, new Named(generation, callId));
            return mark == null ? -1 : mark.value();
        });
    }

    @Override
    public void numberCall(String callId, long number) {
        callNumbers.put(callId, number);
        thread.put(StoreTables.CALL_NUMBERS, new Named(generation, callId), new Mark(number));
    }

    @Override
    public void touchCalls(long from, long to) {
        for (long number = from; number < to && !edits.overflowed; number++) {
            CallFacts call = call(number);
            if (call != null) {
                edits.overflowed = edits.calls.put(number, call) == null && ++touched > TOUCHED_CALLS;
                edits.formerCalls.add(call.rowKey());
            }
        }
    }

    private Shares sharesOf(String turnKey) {
        return turnShares.computeIfAbsent(turnKey, key -> Shares.of(thread.get(StoreTables.TURN_SHARES, key), null));
    }

    @Override
    public void spend(String turnKey, Tokens tokens) {
        sharesOf(turnKey).byGeneration().merge(generation, tokens, Tokens::plus);
    }

    @Override
    public void spend(Period period, Tokens tokens) {
        periodShares
                .computeIfAbsent(period, key -> Shares.of(thread.get(StoreTables.PERIOD_SHARES, key), key))
                .byGeneration()
                .merge(generation, tokens, Tokens::plus);
        edits.periods.add(period);
    }

    @Override
    public @Nullable LongText longText(long position) {
        LongText text = texts.get(position);
        return text != null ? text : thread.get(StoreTables.LONG_TEXTS, new At(generation, position));
    }

    @Override
    public void put(long position, LongText text) {
        texts.put(position, text);
    }

    /** Writes the changed facts to the store, and returns them. */
    FactEdits flush() {
        edits.turns.forEach((key, turn) -> thread.put(StoreTables.TURN_FACTS, new Named(generation, key), turn));
        changedCalls.forEach(
                number -> thread.put(StoreTables.CALL_FACTS, new At(generation, number), edits.calls.get(number)));
        turnShares.forEach((key, shares) ->
                thread.put(StoreTables.TURN_SHARES, key, shares.byGeneration().isEmpty() ? null : shares));
        periodShares.forEach((period, shares) -> thread.put(StoreTables.PERIOD_SHARES, period, shares));
        texts.forEach((position, text) -> thread.put(StoreTables.LONG_TEXTS, new At(generation, position), text));
        return edits;
    }
}
