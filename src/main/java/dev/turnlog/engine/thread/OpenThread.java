package dev.turnlog.engine.thread;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.engine.store.ByteStore;
import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.engine.store.Mark;
import dev.turnlog.engine.store.Phase;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.store.ThreadErasure;
import dev.turnlog.engine.store.ThreadRows;
import dev.turnlog.engine.store.ThreadState;
import dev.turnlog.records.Chunk;
import dev.turnlog.records.ContentStore;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Page;
import dev.turnlog.records.Payload;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Hashes;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One build of a thread, in memory. A record changes it, and a {@link #checkpoint} then writes the changes to the store, in the record's
 * transaction. So it may be dropped between any two records, and is then opened again from the store.
 */
public final class OpenThread implements ContentStore {
    /** About what a thread's states and hot rows take in memory, and what the summary of a further generation does. */
    private static final int OWN_BYTES = 12_000;

    private static final int SUMMARY_BYTES = 1500;

    /** A thread may have hundreds of generations, of which only the one that is published and a copy or two still grow. */
    private static final int OPEN_GENERATIONS = 4;

    public final String id;
    public final ByteStore store;
    public final ThreadRows rows;
    public final EngineOutput output;
    public ThreadState state;

    /** What saves work on a thread with a snapshot. Whoever changes a slot must tell the last merge. */
    public @Nullable LastMerge lastMerge;

    public List<SavedEntry> lastSave = List.of();

    /** The last value that went to each table and to the receipts, so that an equal one need not even be encoded. */
    public final Map<Topic, Object> lastSent = new EnumMap<>(Topic.class);

    /** The key of its state. */
    final String key;

    private boolean isStored;

    /** Its state as the store has it, unless a turn is running. Each line then changes it, and it is large. */
    private byte @Nullable [] storedState;

    private @Nullable ThreadErasure erasure;
    private final Map<String, OpenGeneration> generations = new HashMap<>();
    private final Map<String, GenerationState> summaries = new HashMap<>();

    OpenThread(String id, String key, ByteStore store, EngineOutput output) {
        this.id = id;
        this.key = key;
        this.store = store;
        this.output = output;
        this.storedState = store.get(key);
        this.isStored = storedState != null;
        this.state = decoded(storedState);
        this.rows = new ThreadRows(store, id, state);
        if (!isStored && key.equals(id)) {
            rows.assumeEmpty();
        }
    }

    private static ThreadState decoded(byte @Nullable [] stored) {
        return stored == null ? new ThreadState() : ThreadState.decode(stored);
    }

    /** For {@link RewriteSearch}: the position of the first message that one generation has and another lacks. */
    final Map<String, Long> firstLosses = new HashMap<>();

    /** Whether it is the build that is published. */
    public boolean isLive() {
        return key.equals(id);
    }

    public boolean isStored() {
        return isStored;
    }

    /** Whoever changes this in the store must have the thread forgotten. */
    public ThreadErasure erasure() {
        if (erasure == null) {
            erasure = ThreadErasure.read(store, id);
        }
        return erasure;
    }

    public OpenGeneration generation(String generationId) {
        return generations.computeIfAbsent(
                generationId,
                unused -> new OpenGeneration(
                        this, generationId, requireNonNull(rows.get(StoreTables.GENERATIONS, generationId))));
    }

    /** The range's generation, which is new if this is its first range. */
    public OpenGeneration generationOf(RolloutRange range) {
        OpenGeneration current = current();
        if (current != null && current.state.generation.equals(range.generation())) {
            return current;
        }
        String generationId = range.generation().id();
        if (!state.generations.contains(generationId)) {
            var fresh = new GenerationState();
            fresh.generation = range.generation();
            fresh.agent = range.agent();
            generations.put(generationId, new OpenGeneration(this, generationId, fresh));
            state.generations.add(generationId);
            state.current = requireNonNullElse(state.current, generationId);
        }
        return generation(generationId);
    }

    /** The generation that is published. */
    public @Nullable OpenGeneration current() {
        return state.current == null ? null : generation(state.current);
    }

    /** Publishes another generation from now on. */
    public void makeCurrent(String generationId) {
        state.current = generationId;
        state.phase = Phase.COMPARISON_DUE;
        summaries.remove(generationId);
        rows.put(StoreTables.SUMMARIES, generationId, null);
    }

    /** The whole state of the generation that is published, and the summary of any other. */
    public GenerationState brief(String generationId) {
        if (generationId.equals(state.current)) {
            return generation(generationId).state;
        }
        GenerationState summary =
                summaries.computeIfAbsent(generationId, unused -> rows.get(StoreTables.SUMMARIES, generationId));
        return summary != null ? summary : summarize(generation(generationId));
    }

    private GenerationState summarize(OpenGeneration generation) {
        GenerationState summary = generation.state.summary();
        rows.put(StoreTables.SUMMARIES, generation.id, summary);
        summaries.put(generation.id, summary);
        return summary;
    }

    /** Puts what ranges have changed into the rows, and returns the changes of the generation that is published. */
    public Changes flush() {
        Changes published = null;
        for (OpenGeneration generation : generations.values()) {
            Changes changes = generation.flush();
            if (changes != null && generation.id.equals(state.current)) {
                published = changes;
            } else if (changes != null) {
                summarize(generation);
            }
        }
        if (published != null && lastMerge != null) {
            published.entries.forEach(lastMerge::edit);
        }
        return published != null ? published : new Changes(0);
    }

    /** Writes all changes to the store, and returns about how many bytes the thread then takes in memory. */
    long checkpoint(boolean mayCarry) {
        flush();
        OpenGeneration current = state.current == null ? null : generations.get(state.current);
        boolean running = current == null ? !state.hotRows.isEmpty() : current.state.history.hasOpenTurn();
        state.hotRows = rows.checkpoint(mayCarry && running && isLive());
        byte[] encoded = Codec.encode(state);
        if (!Arrays.equals(encoded, storedState)) {
            store.put(key, encoded);
            isStored = true;
        }
        storedState = state.hotRows.isEmpty() ? encoded : null;
        if (generations.size() > OPEN_GENERATIONS) {
            generations.values().removeIf(generation -> generation != current);
        }
        lastMerge = lastMerge != null && lastMerge.isUseful() ? lastMerge : null;
        long bytes = (lastMerge == null ? 0 : lastMerge.bytes())
                + (long) lastSave.size() * SavedEntry.BYTES
                + (long) summaries.size() * SUMMARY_BYTES;
        for (OpenGeneration generation : generations.values()) {
            bytes += OWN_BYTES + generation.release();
        }
        return bytes + SUMMARY_BYTES + rows.bytes();
    }

    /** Forgets what a failed record did in memory. What it has sent stays on record, with the sums that cover it. */
    public void abandon() {
        ThreadState failed = state;
        rows.dropUnsaved();
        useState(decoded(store.get(key)));
        state.historySum = failed.historySum;
        state.setAsideSum = failed.setAsideSum;
    }

    /** Takes another state, with its own build of the rows. The rows of the build before must have been written. */
    public void useState(ThreadState other) {
        state = other;

        rows.useBuild(state.build);
        generations.clear();
        summaries.clear();
        lastSent.clear();
        lastMerge = null;
        lastSave = List.of();
    }

    /** A null value is a tombstone. A build that is not live sends only what nothing published refers to. */
    public void send(Topic topic, String recordKey, @Nullable Object value) {
        if (isLive() || topic == Topic.CONTENT || topic == Topic.DEAD_LETTERS) {
            output.send(topic, recordKey, value == null ? null : Codec.encode(value));
        }
    }

    /** Accounts for input, which a rebuild reads for the second time. */
    public void count(EngineOutput.Fate fate, long bytes) {
        if (isLive()) {
            output.count(fate, bytes);
        }
    }

    public void deadLetter(DeadLetter letter) {
        send(Topic.DEAD_LETTERS, letter.key(), letter);
    }

    /** Sets or clears the thread's trouble, and tells the operators if that is news. */
    public void report(StatusRecord.@Nullable ThreadTrouble trouble) {
        StatusRecord.ThreadTrouble before = state.trouble;
        if (Objects.equals(before, trouble)) {
            return;
        }
        state.trouble = trouble;
        send(Topic.STATUS, StatusRecord.ThreadTrouble.key(id), trouble);
        // A record that an operator gave up stays among the dead letters.
        if (before != null
                && before.letterKey() != null
                && !state.skipsUnknown
                && (trouble == null || !before.letterKey().equals(trouble.letterKey()))) {
            send(Topic.DEAD_LETTERS, before.letterKey(), null);
        }
    }

    @Override
    public Payload.Blob put(byte[] bytes) {
        var blob = new Payload.Blob(Hashes.sha256(bytes), bytes.length);
        if (rows.getEncoded(StoreTables.IN_CONTENT, blob.sha256()) == null) {
            for (int chunk = 0; chunk < blob.chunks(); chunk++) {
                send(Topic.CONTENT, Keys.content(id, blob.sha256(), chunk), Chunk.of(bytes, chunk));
            }
            rows.put(StoreTables.IN_CONTENT, blob.sha256(), new Mark(bytes.length));
        }
        if (state.build > 0) {
            rows.put(StoreTables.MADE_BLOBS, blob.sha256(), new Mark(0));
        }
        return blob;
    }

    @Override
    public Payload.Blob put(Page page) {
        return put(Codec.encode(page));
    }
}
