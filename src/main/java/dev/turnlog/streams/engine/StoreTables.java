package dev.turnlog.streams.engine;

import dev.turnlog.records.Chunk;
import dev.turnlog.records.Entry;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.rules.table.CallFacts;
import dev.turnlog.rules.table.KeptTurn;
import dev.turnlog.rules.table.LongText;
import dev.turnlog.rules.table.Period;
import dev.turnlog.rules.table.TurnFacts;
import java.util.HexFormat;
import java.util.List;

/**
 * Everything that the store holds. The row under a thread's bare id is its {@link ThreadState}, and all its other rows are
 * in these tables. Released data has these keys, so they must not change.
 */
final class StoreTables {
    /** Stands where a generation's id does, in the keys of the snapshot's messages. */
    static final String SAVED = "saved";

    /** By the generation's id. */
    static final StoreTable<String, GenerationState> GENERATIONS =
            new StoreTable<>("generation", id -> "/" + id, GenerationState.class);

    /** The little that is needed of a generation that is not published. It is made when it is first wanted. */
    static final StoreTable<String, GenerationState> SUMMARIES =
            new StoreTable<>("summary", id -> "/" + id, GenerationState.class);

    /** Messages and notes by position. */
    static final StoreTable<At, Entry> ENTRIES = new StoreTable<>("entry", At::key, Entry.class);

    /** The index row of each entry that is shown, by position. */
    static final StoreTable<At, Slot> SLOTS = new StoreTable<>("slot", At::key, Slot.class);

    /** Where each turn begins, by its number among those that are not undone. */
    static final StoreTable<Named, Mark> TURN_STARTS = new StoreTable<>("turn", Named::key, Mark.class);

    /** Where a turn without an assistant message begins, by the turn's key. */
    static final StoreTable<Named, Mark> UNANSWERED_TURNS = new StoreTable<>("unanswered", Named::key, Mark.class);

    /** A message's position, by its id. */
    static final StoreTable<Named, Mark> MESSAGE_IDS = new StoreTable<>("id", Named::key, Mark.class);

    /** The position of the message whose call waits for a result, by the call's id. */
    static final StoreTable<Named, Mark> OPEN_CALLS = new StoreTable<>("call", Named::key, Mark.class);

    /** The chunks of a blob that a later line may add to, by the blob's hash, a slash and the chunk's number. */
    static final StoreTable<Named, Chunk> RETAINED = new StoreTable<>("retained", Named::key, Chunk.class);

    /** The pieces of a line whose end has not arrived, by their number. */
    static final StoreTable<At, Chunk> LINE_PIECES = new StoreTable<>("piece", At::key, Chunk.class);

    /** Ranges that arrived before the bytes that precede them. */
    static final StoreTable<Span, RolloutRange> PARKED = new StoreTable<>("parked", Span::key, RolloutRange.class);

    /** Checksums at the ends of lines, by the offset of the last line in each row. */
    static final StoreTable<At, Trail> TRAILS = new StoreTable<>("trail", At::key, Trail.class);

    /** The chunks of a snapshot that is not whole yet. */
    static final StoreTable<ChunkOf, Chunk> SNAPSHOT_CHUNKS = new StoreTable<>("chunk", ChunkOf::key, Chunk.class);

    /** What the history topic holds, by the part of its key that follows the thread's id. */
    static final StoreTable<String, Published> IN_HISTORY =
            new StoreTable<>("history", suffix -> suffix, Published.class);

    /** The same for the set-aside topic. */
    static final StoreTable<String, Published> IN_SET_ASIDE =
            new StoreTable<>("set-aside", suffix -> suffix, Published.class);

    /** The size of each blob that the content topic holds, by its hash. */
    static final StoreTable<String, Mark> IN_CONTENT = new StoreTable<>("content", sha256 -> "/" + sha256, Mark.class);

    /** What the tables hold. */
    static final StoreTable<InTable, PublishedRow> IN_TABLES =
            new StoreTable<>("row", InTable::key, PublishedRow.class);

    /** By the turn's key. */
    static final StoreTable<Named, TurnFacts> TURN_FACTS = new StoreTable<>("turn-facts", Named::key, TurnFacts.class);

    /** The turns that are not undone, by their number from 0. */
    static final StoreTable<At, KeptTurn> KEPT_TURNS = new StoreTable<>("kept-turn", At::key, KeptTurn.class);

    /** By the call's number. */
    static final StoreTable<At, CallFacts> CALL_FACTS = new StoreTable<>("call-facts", At::key, CallFacts.class);

    /** The number of the newest call with an id. */
    static final StoreTable<Named, Mark> CALL_NUMBERS = new StoreTable<>("call-number", Named::key, Mark.class);

    /** The ends of a text that its message does not hold, by the message's position. */
    static final StoreTable<At, LongText> LONG_TEXTS = new StoreTable<>("text", At::key, LongText.class);

    /** By the turn's key. */
    static final StoreTable<String, Shares> TURN_SHARES =
            new StoreTable<>("turn-shares", key -> "/" + key, Shares.class);

    static final StoreTable<Period, Shares> PERIOD_SHARES = new StoreTable<>(
            "period-shares",
            period -> "/" + period.start() + "/" + period.model() + "/" + period.tier() + "/" + period.longContext(),
            Shares.class);

    /** Input that came while its thread was unfinished, in order. */
    static final StoreTable<Long, DeferredInput> DEFERRED =
            new StoreTable<>("deferred", number -> "/" + number, DeferredInput.class);

    /** The tables that all builds of a thread share. */
    static final List<StoreTable<?, ?>> SHARED = List.of(IN_HISTORY, IN_SET_ASIDE, IN_CONTENT, IN_TABLES, DEFERRED);

    /** The tables of which each build of a thread has its own. */
    static final List<StoreTable<?, ?>> OF_A_BUILD = List.of(
            GENERATIONS,
            SUMMARIES,
            ENTRIES,
            SLOTS,
            TURN_STARTS,
            UNANSWERED_TURNS,
            MESSAGE_IDS,
            OPEN_CALLS,
            RETAINED,
            LINE_PIECES,
            PARKED,
            TRAILS,
            SNAPSHOT_CHUNKS,
            TURN_FACTS,
            KEPT_TURNS,
            CALL_FACTS,
            CALL_NUMBERS,
            LONG_TEXTS,
            TURN_SHARES,
            PERIOD_SHARES);

    /** The key of a partition's {@link RebuildState}. It sorts before every thread's. */
    static final String REBUILDS = "!rebuilds";

    /** The key of a partition's {@link ErasureProgress}. */
    static final String ERASURES = "!erasures";

    /** Before a thread's id, the key of its {@link ThreadErasure}. This and the next outlast the thread's own rows. */
    static final String ERASED = "!erased/";

    /** Before a key of the files topic, an erased thread's receipt. */
    static final String KEPT_RECEIPT = "!receipt/";

    private StoreTables() {}

    /** The key of the {@link ThreadState} that a rebuild is making. */
    static String rebuiltState(String threadId) {
        return threadId + "/rebuilt";
    }

    /** What the keys of a build's own tables open with. The first build's have no number, as in the first release. */
    static String buildPrefix(String threadId, long build) {
        return build == 0 ? threadId + "/" : threadId + "/@" + build + "/";
    }

    /** A numbered row of a generation. The number is written with a fixed width, so that keys sort by it. */
    record At(String generation, long number) {
        private String key() {
            return "/" + generation + "/" + HexFormat.of().toHexDigits(number);
        }
    }

    /** A row of a generation that is looked up by a name. */
    record Named(String generation, String name) {
        private String key() {
            return "/" + generation + "/" + name;
        }
    }

    /** The bytes that a range covers. Keys sort by where it starts. */
    record Span(String generation, long offset, long end, boolean atEnd) {
        private String key() {
            return new At(generation, offset).key() + "/" + end + (atEnd ? "/end" : "");
        }
    }

    /** A row of a table, by the part of its key that follows the thread's id. */
    record InTable(Topic table, String suffix) {
        String key() {
            return "/" + table.suffix() + suffix;
        }
    }

    record ChunkOf(SnapshotVersion version, int index) {
        private String key() {
            return version.key("", index);
        }
    }
}
