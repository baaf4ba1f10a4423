package dev.turnlog.engine.thread;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.engine.store.Mark;
import dev.turnlog.engine.store.Shares;
import dev.turnlog.engine.store.StoreTable;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.store.StoreTables.At;
import dev.turnlog.engine.store.StoreTables.Named;
import dev.turnlog.engine.store.ThreadRows;
import dev.turnlog.history.Call;
import dev.turnlog.history.HistoryBuilder;
import dev.turnlog.history.HistoryStore;
import dev.turnlog.history.KeptTurn;
import dev.turnlog.history.Period;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.history.Tokens;
import dev.turnlog.history.Turn;
import dev.turnlog.records.Page;
import dev.turnlog.records.Payload;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.LineReader;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One generation in memory: its state, its reader, and the store that its builder works on, which notes what that changes. */
public final class OpenGeneration implements HistoryStore {
    public final String id;
    public final GenerationState state;
    public final Entries entries;
    public final LineTrail trail;

    private final OpenThread thread;
    private final ThreadRows rows;
    private final StoredCalls calls;
    private Changes changes;
    private boolean changed;
    private @Nullable LineReader reader;
    private Runnable saveReader = () -> {};

    OpenGeneration(OpenThread thread, String id, GenerationState state) {
        this.thread = thread;
        this.rows = thread.rows;
        this.id = id;
        this.state = state;
        this.changes = new Changes(state.history.nextCall());
        this.entries = new Entries(thread, id, state);
        this.trail = new LineTrail(rows, id, state);
        this.calls = new StoredCalls(rows, id, state, () -> changes);
    }

    /** Says that a range is about to change the state, and returns the reader for its lines. */
    public LineReader change(ReplyPattern replies) {
        if (reader == null) {
            Format format = Formats.of(state.agent).orElseThrow();
            Object fresh = format.newState();
            reader = format.reader(
                    readerState(fresh.getClass(), fresh),
                    new HistoryBuilder(thread.id, state.history, this, replies),
                    state.generation);
        }
        changed = true;
        return reader;
    }

    /** The same, for a change that no line makes. */
    public HistoryBuilder builder(ReplyPattern replies) {
        change(replies);
        return new HistoryBuilder(thread.id, state.history, this, replies);
    }

    private <S> S readerState(Class<S> type, Object fresh) {
        StoreTable<String, S> table = StoreTables.readers(type);
        S stored = rows.get(table, id);
        byte[] generation = stored == null ? rows.getEncoded(StoreTables.GENERATIONS, id) : null;
        // Releases before 0.3.0 kept the reader's state inside the builder's.
        S own = stored != null
                ? stored
                : Optional.ofNullable(generation)
                        .flatMap(bytes -> Codec.former(bytes, GenerationState.class))
                        .map(former -> former.get("assembly", type))
                        .orElse(type.cast(fresh));
        saveReader = () -> rows.put(table, id, own);
        return own;
    }

    /** Puts what has changed into the thread's rows, and returns it. It is null if no range has come since the last call. */
    @Nullable
    Changes flush() {
        if (!changed) {
            return null;
        }
        Changes made = changes;
        entries.flush(made.entries);
        calls.flush();
        trail.flush();
        saveReader.run();
        rows.put(StoreTables.GENERATIONS, id, state);
        changes = new Changes(state.history.nextCall());
        changed = false;
        return made;
    }

    public Call storedCall(long number) {
        return calls.read(number);
    }

    /** Lets go of what the next line is unlikely to need, and returns about how many bytes the rest takes. */
    long release() {
        return entries.release() + calls.release();
    }

    @Override
    public Entries entries() {
        return entries;
    }

    @Override
    public CallStore calls() {
        return calls;
    }

    @Override
    public void put(Turn turn) {
        rows.put(StoreTables.TURNS, new Named(id, turn.key()), turn);
        changes.turns.add(turn.key());
    }

    @Override
    public Payload.Blob put(byte[] bytes) {
        return thread.put(bytes);
    }

    @Override
    public Payload.Blob put(Page page) {
        return thread.put(page);
    }

    @Override
    public @Nullable Long mark(Index index, String name) {
        Mark mark = rows.get(requireNonNull(StoreTables.MARKS.get(index)), new Named(id, name));
        return mark == null ? null : mark.value();
    }

    @Override
    public void mark(Index index, String name, @Nullable Long position) {
        rows.put(
                requireNonNull(StoreTables.MARKS.get(index)),
                new Named(id, name),
                position == null ? null : new Mark(position));
    }

    @Override
    public @Nullable Turn turn(String key) {
        return rows.get(StoreTables.TURNS, new Named(id, key));
    }

    @Override
    public Tokens removeTurn(String key) {
        rows.put(StoreTables.TURNS, new Named(id, key), null);
        changes.turns.add(key);
        Shares shares = Shares.of(rows.get(StoreTables.TURN_SHARES, key), null);
        Tokens spent = shares.byGeneration().remove(id);
        rows.put(StoreTables.TURN_SHARES, key, shares.byGeneration().isEmpty() ? null : shares);
        return requireNonNullElse(spent, Tokens.NONE);
    }

    @Override
    public @Nullable KeptTurn keptTurn(long number) {
        return rows.get(StoreTables.KEPT_TURNS, new At(id, number));
    }

    @Override
    public void keepTurn(long number, KeptTurn turn) {
        rows.put(StoreTables.KEPT_TURNS, new At(id, number), turn);
    }

    @Override
    public void spend(String turnKey, Tokens tokens) {
        addShare(StoreTables.TURN_SHARES, turnKey, null, tokens);
    }

    @Override
    public void spend(Period period, Tokens tokens) {
        addShare(StoreTables.PERIOD_SHARES, period, period, tokens);
        changes.periods.add(period);
    }

    private <K> void addShare(StoreTable<K, Shares> table, K key, @Nullable Period period, Tokens tokens) {
        Shares shares = Shares.of(rows.get(table, key), period);
        shares.byGeneration().merge(id, tokens, Tokens::plus);
        rows.put(table, key, shares);
    }

    @Override
    public void forgetSpending() {
        for (StoreTable<?, Shares> table : List.of(StoreTables.TURN_SHARES, StoreTables.PERIOD_SHARES)) {
            var spent = new HashMap<String, Shares>();
            rows.scanText(table, "", "0", (key, shares) -> spent.put(key, shares) == null);
            spent.forEach((key, shares) -> {
                Tokens back =
                        shares.byGeneration().getOrDefault(id, Tokens.NONE).negated();
                if (shares.period() != null) {
                    spend(shares.period(), back);
                } else {
                    spend(key.substring(1), back);
                }
            });
        }
    }

    @Override
    public void touchAll() {
        changes.overflowed = true;
    }
}
