package dev.turnlog.engine.publish;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.store.Published;
import dev.turnlog.engine.store.StoreTable;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.model.FinishedTurn;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.TableRow;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Hashes;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Knows what the output topics hold of a thread, and sends a record only if it differs from that. Keys are without the thread's id. */
record Ledger(OpenThread thread) {
    private static final Published FINISHED = Published.ofRow(0, null);
    private static final Published FINISHED_BY_CLOSURE = Published.ofRow(2, null);

    private static StoreTable<String, Published> table(Topic topic) {
        return requireNonNull(StoreTables.SENT.get(topic));
    }

    /** The key under which a row is sent. */
    static String keyOf(TableRow row) {
        return Excerpt.clean(row.key().substring(row.threadId().length()));
    }

    @Nullable
    Published get(Topic topic, String key) {
        return thread.rows.get(table(topic), key);
    }

    /** Notes what a key holds from now on, and sends the value if that is another than before. */
    void send(Topic topic, String key, @Nullable Published before, Published after, byte[] value) {
        if (!after.equals(before)) {
            thread.rows.put(table(topic), key, after);
        }
        if (before == null || before.version() != after.version() || before.source() != after.source()) {
            thread.output.send(topic, thread.id + key, value);
            addToSum(topic, after.checksum() - (before == null ? 0 : before.checksum()));
        }
    }

    void sendRow(Topic table, TableRow row) {
        sendRow(table, row, null, false);
    }

    /**
     * Sends a table's row.
     *
     * @param isNew whether the table almost surely lacks its key, which saves a lookup
     */
    void sendRow(Topic table, TableRow row, @Nullable String owner, boolean isNew) {
        List<@Nullable Object> sent = Arrays.asList(row, owner);
        if (!sent.equals(thread.lastSent.put(table, sent))) {
            String key = keyOf(row);
            byte[] json = RowCodec.encode(row);
            send(table, key, isNew ? null : get(table, key), Published.ofRow(Hashes.version(json), owner), json);
        }
    }

    /**
     * Sends a turn's end, unless one has ever been sent under its key. Only after a closure was lifted does another end come again. It gets
     * a header if it is known to be no news.
     */
    void sendOnce(FinishedTurn row, boolean isOld, boolean byClosure) {
        String key = keyOf(row);
        Published before = get(Topic.FINISHED_TURNS, key);
        boolean wasSentElsewhere = EarlierTurns.SENT_TO_FORMER_TOPIC.equals(before);
        boolean endsAfterAll =
                FINISHED_BY_CLOSURE.equals(before) && !byClosure && row.status() != MessageStatus.ABANDONED;
        if (before != null && !wasSentElsewhere && !endsAfterAll) {
            return;
        }
        thread.rows.put(table(Topic.FINISHED_TURNS), key, byClosure ? FINISHED_BY_CLOSURE : FINISHED);
        if (isOld || wasSentElsewhere || new EarlierTurns(thread.store).mayHaveLostRecord(row)) {
            thread.output.send(Topic.FINISHED_TURNS, thread.id + key, RowCodec.encode(row), TextHeader.REBUILT);
        } else {
            thread.output.send(Topic.FINISHED_TURNS, thread.id + key, RowCodec.encode(row));
        }
    }

    /** Returns what the key held. */
    @Nullable
    Published retract(Topic topic, String key) {
        Published before = get(topic, key);
        if (before != null) {
            thread.rows.put(table(topic), key, null);
            thread.lastSent.remove(topic);
            thread.output.send(topic, thread.id + key, null);
            addToSum(topic, -before.checksum());
        }
        return before;
    }

    private void addToSum(Topic topic, long more) {
        thread.state.historySum += topic == Topic.HISTORY ? more : 0;
        thread.state.setAsideSum += topic == Topic.SET_ASIDE ? more : 0;
    }
}
