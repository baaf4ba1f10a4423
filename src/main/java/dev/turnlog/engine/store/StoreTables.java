package dev.turnlog.engine.store;

import dev.turnlog.history.Call;
import dev.turnlog.history.HistoryStore.Index;
import dev.turnlog.history.KeptTurn;
import dev.turnlog.history.LongText;
import dev.turnlog.history.Period;
import dev.turnlog.history.Turn;
import dev.turnlog.records.Chunk;
import dev.turnlog.records.Entry;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Everything that the store holds. The row under a thread's bare id is its {@link ThreadState}, and all its other rows are
 * in these tables. Stored data has these keys, so they must not change.
 */
public final class StoreTables {
    /** Stands where a generation's id does, in the keys of the snapshot's messages. */
    public static final String SAVED = "saved";

    /** By the generation's id. */
    public static final StoreTable<String, GenerationState> GENERATIONS =
            byName("generation", GenerationState.class).asHot();

    /** The little that is needed of a generation that is not published. It is made when it is first wanted. */
    public static final StoreTable<String, GenerationState> SUMMARIES = byName("summary", GenerationState.class);

    /** Messages and notes by position. */
    public static final StoreTable<At, Entry> ENTRIES = byNumber("entry", Entry.class);

    /** What the open message has gained since its entry was written, in order. */
    public static final StoreTable<At, Addition> ADDITIONS = byNumber("addition", Addition.class);

    /** The index row of each entry that is shown, by position. */
    public static final StoreTable<At, Slot> SLOTS = byNumber("slot", Slot.class);

    /** The index row that a hidden message gets back when its turn does. */
    public static final StoreTable<At, Slot> HIDDEN = byNumber("hidden", Slot.class);

    /** The ends of a text that its message does not hold, by the message's position. */
    public static final StoreTable<At, LongText> LONG_TEXTS = byNumber("text", LongText.class);

    /** The builder's indexes, which lead from a name to a position. */
    public static final Map<Index, StoreTable<Named, Mark>> MARKS = Map.of(
            Index.MESSAGE_ID,
            marks("id"),
            Index.TURN,
            marks("turn"),
            Index.UNANSWERED_TURN,
            marks("unanswered"),
            Index.OPEN_CALL,
            marks("call"),
            Index.RUNNING,
            marks("running"),
            Index.LINE,
            marks("line-id"),
            Index.REWIND,
            marks("rewind"));

    /** By the turn's key. */
    public static final StoreTable<Named, Turn> TURNS = new StoreTable<>("turn-facts", Named::key, Turn.class).asHot();

    /** The turns that are not undone, by their number from 0. */
    public static final StoreTable<At, KeptTurn> KEPT_TURNS = byNumber("kept-turn", KeptTurn.class);

    /** By the call's number. */
    public static final StoreTable<At, Call> CALLS = byNumber("call-facts", Call.class);

    /** Runs of calls that one range has made, by the last one's number. A call's own row comes before its copy here. */
    public static final StoreTable<At, Chunk> CALL_PACKS = byNumber("call-pack", Chunk.class);

    /** Hashes of the calls' ids, in blocks by number. */
    public static final StoreTable<At, Chunk> CALL_IDS = byNumber("call-ids", Chunk.class);

    /** By the turn's key. */
    public static final StoreTable<String, Shares> TURN_SHARES =
            byName("turn-shares", Shares.class).asHot();

    public static final StoreTable<Period, Shares> PERIOD_SHARES = new StoreTable<Period, Shares>(
                    "period-shares",
                    period -> "/" + period.start() + "/" + period.model() + "/" + period.tier() + "/"
                            + period.longContext(),
                    Shares.class)
            .asHot();

    /** The pieces of a line whose end has not arrived, by their number. */
    public static final StoreTable<At, Chunk> LINE_PIECES = byNumber("piece", Chunk.class);

    /** Ranges that arrived before the bytes that precede them. */
    public static final StoreTable<Span, RolloutRange> PARKED =
            new StoreTable<>("parked", Span::key, RolloutRange.class);

    /** Checksums at the ends of lines, by the offset of the last line in each row. */
    public static final StoreTable<At, Trail> TRAILS = byNumber("trail", Trail.class);

    /** The chunks of a snapshot that is not whole yet. */
    public static final StoreTable<ChunkOf, Chunk> SNAPSHOT_CHUNKS =
            new StoreTable<>("chunk", ChunkOf::key, Chunk.class);

    /** The size of each blob that the content topic holds, by its hash. */
    public static final StoreTable<String, Mark> IN_CONTENT =
            byName("content", Mark.class).asShared();

    /** The blobs that a build has made, if it is not a thread's first. A blob that shares the start of its hash with one only stays too. */
    public static final StoreTable<String, Mark> MADE_BLOBS =
            new StoreTable<>("made", sha256 -> "/" + sha256.substring(0, 16), Mark.class);

    /** When a build took its forerunner's place. It goes once the blobs that this build has not made are deleted. */
    public static final StoreTable<String, Mark> SWITCHED_AT = byName("switched", Mark.class);

    /** What the history, the set-aside topic and each table hold, by the part of the key that follows the thread's id. */
    public static final Map<Topic, StoreTable<String, Published>> SENT = Stream.concat(
                    Stream.of(Topic.HISTORY, Topic.SET_ASIDE), Topic.TABLES.stream())
            .collect(Collectors.toUnmodifiableMap(topic -> topic, StoreTables::sentTo));

    /** By the host's name. */
    public static final StoreTable<String, OriginState> ORIGINS =
            byName("origin", OriginState.class).asShared().asHot();

    /** Input that came while its thread was unfinished, in order. */
    public static final StoreTable<Long, DeferredInput> DEFERRED =
            new StoreTable<Long, DeferredInput>("deferred", number -> "/" + number, DeferredInput.class).asShared();

    /** The key of a partition's {@link RebuildState}. It sorts before every thread's. */
    public static final String REBUILDS = "!rebuilds";

    /** The key of a partition's {@link ErasureProgress}. */
    public static final String ERASURES = "!erasures";

    /** Before a thread's id, the key of its {@link ThreadErasure}. This and the next outlast the thread's own rows. */
    public static final String ERASED = "!erased/";

    /** Before a key of the files topic, an erased thread's receipt. */
    public static final String KEPT_RECEIPT = "!receipt/";

    private StoreTables() {}

    /** What a transcript's reader remembers, by the generation's id. */
    public static <S> StoreTable<String, S> readers(Class<S> stateType) {
        return byName("reader", stateType).asHot();
    }

    private static <V> StoreTable<String, V> byName(String table, Class<V> type) {
        return new StoreTable<>(table, name -> "/" + name, type);
    }

    private static <V> StoreTable<At, V> byNumber(String table, Class<V> type) {
        return new StoreTable<>(table, At::key, type);
    }

    private static StoreTable<Named, Mark> marks(String table) {
        return new StoreTable<>(table, Named::key, Mark.class);
    }

    private static StoreTable<String, Published> sentTo(Topic topic) {
        return new StoreTable<>(
                (topic.isSummed() ? "" : "row/") + topic.suffix(), key -> key, Published.class, true, true);
    }

    /** Whether a row belongs to no build, by its key after the thread's id and a slash. */
    static boolean isShared(String key) {
        return Stream.concat(SENT.values().stream(), Stream.of(IN_CONTENT, DEFERRED, ORIGINS))
                .anyMatch(table -> key.startsWith(table.name()));
    }

    /** The key of the {@link ThreadState} that a rebuild is making. */
    public static String rebuiltState(String threadId) {
        return threadId + "/rebuilt";
    }

    /** What the keys of a build's own tables open with, after the thread's id and a slash. */
    static String buildPrefix(long build) {
        return build == 0 ? "" : "@" + build + "/";
    }

    /** A numbered row of a generation. The number is written with a fixed width, so that keys sort by it. */
    public record At(String generation, long number) {
        private String key() {
            return "/" + generation + "/" + HexFormat.of().toHexDigits(number);
        }
    }

    /** A row of a generation that is looked up by a name. */
    public record Named(String generation, String name) {
        private String key() {
            return "/" + generation + "/" + name;
        }
    }

    /** The bytes that a range covers. Keys sort by where it starts. */
    public record Span(String generation, long offset, long end, boolean atEnd) {
        private String key() {
            return new At(generation, offset).key() + "/" + end + (atEnd ? "/end" : "");
        }
    }

    public record ChunkOf(SnapshotVersion version, int index) {
        private String key() {
            return version.key("", index);
        }
    }
}
