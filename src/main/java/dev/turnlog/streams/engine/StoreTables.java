package dev.turnlog.streams.engine;

import dev.turnlog.records.Chunk;
import dev.turnlog.records.Entry;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotVersion;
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

    /** Input that came while its thread was unfinished, in order. */
    static final StoreTable<Long, DeferredInput> DEFERRED =
            new StoreTable<>("deferred", number -> "/" + number, DeferredInput.class);

    /** The tables that all builds of a thread share. */
    static final List<StoreTable<?, ?>> SHARED = List.of(IN_HISTORY, IN_SET_ASIDE, IN_CONTENT, DEFERRED);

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
            SNAPSHOT_CHUNKS);

    /** The key of a partition's {@link RebuildState}. It sorts before every thread's. */
    static final String REBUILDS = "!rebuilds";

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

    record ChunkOf(SnapshotVersion version, int index) {
        private String key() {
            return version.key("", index);
        }
    }
}
