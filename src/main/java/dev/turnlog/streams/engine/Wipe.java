package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Keys;
import dev.turnlog.records.Payload;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * The deletion of erased threads' rows, in pieces. A row that says what a topic holds gets its tombstone as it goes.
 *
 * <p>No read spans topics atomically, and a reader fails on a message whose content is gone. So content goes in a later
 * transaction than the thread itself.
 */
record Wipe(ByteStore store, EngineOutput output) {

    /** The waiting threads' ids follow one of these in a key. All that readers see goes first, for every thread. */
    private static final String PUBLISHED = "!wiping/1/";

    private static final String REST = "!wiping/2/";

    private static final Map<String, Topic> TABLES =
            Topic.TABLES.stream().collect(Collectors.toMap(Topic::suffix, table -> table));

    void enqueue(String threadId) {
        store.put(PUBLISHED + threadId, Codec.encode(new Mark(0)));
    }

    /** Works for one transaction, and returns whether any thread is left. */
    boolean step(BooleanSupplier hasTime) {
        String queue = firstIn(PUBLISHED).isPresent() ? PUBLISHED : REST;
        for (Optional<String> next = firstIn(queue);
                next.isPresent();
                next = hasTime.getAsBoolean() ? firstIn(queue) : Optional.empty()) {
            advance(queue, next.get());
        }
        return firstIn(PUBLISHED).or(() -> firstIn(REST)).isPresent();
    }

    private Optional<String> firstIn(String queue) {
        var first = new ArrayList<String>(1);
        store.scan(queue, queue + "~", (key, value) -> !first.add(key.substring(queue.length())));
        return first.stream().findFirst();
    }

    private void advance(String queue, String threadId) {
        var erased = new ErasedThreads(store, output);
        ThreadErasure erasure = erased.get(threadId);
        String prefix = threadId + "/";
        boolean published = queue.equals(PUBLISHED);
        // The tables of what has been sent sort between these two, but for that of content.
        String from = published ? prefix + StoreTables.IN_HISTORY.name : prefix;
        String to = published ? prefix + StoreTables.IN_SET_ASIDE.name + "0" : threadId + "0";

        var piece = new LinkedHashMap<String, Long>();
        store.scan(erasure.cursor.isEmpty() ? from : erasure.cursor, to, (key, value) -> {
            // The upper bound may be another thread's id.
            if (key.startsWith(prefix)) {
                boolean blob = key.startsWith(StoreTables.IN_CONTENT.name + "/", prefix.length());
                piece.put(key, blob ? Codec.decode(value, Mark.class).value() : 0);
            }
            return piece.size() < LongWork.PIECE;
        });
        piece.forEach((key, blobSize) -> {
            retract(threadId, key.substring(prefix.length()), blobSize);
            store.put(key, null);
            erasure.cursor = key;
        });

        if (piece.size() < LongWork.PIECE) {
            erasure.cursor = "";
            erasure.wiping = published;
            store.put(queue + threadId, null);
            if (published) {
                retractHead(threadId);
                store.put(REST + threadId, Codec.encode(new Mark(0)));
            }
        }
        erased.save(threadId, erasure);
    }

    private void retract(String threadId, String row, long blobSize) {
        String table = Keys.threadOf(row);
        String suffix = row.substring(table.length());
        if (table.equals(StoreTables.IN_HISTORY.name)) {
            output.send(Topic.HISTORY, threadId + suffix, null);
        } else if (table.equals(StoreTables.IN_SET_ASIDE.name)) {
            output.send(Topic.SET_ASIDE, threadId + suffix, null);
        } else if (table.equals(StoreTables.IN_TABLES.name)) {
            String topic = Keys.threadOf(suffix.substring(1));
            output.send(requireNonNull(TABLES.get(topic)), threadId + suffix.substring(1 + topic.length()), null);
        } else if (table.equals(StoreTables.IN_CONTENT.name)) {
            var blob = new Payload.Blob(suffix.substring(1), blobSize);
            for (int chunk = 0; chunk < blob.chunks(); chunk++) {
                output.send(Topic.CONTENT, Keys.content(threadId, blob.sha256(), chunk), null);
            }
        }
    }

    private void retractHead(String threadId) {
        output.send(Topic.RECEIPTS, Keys.tally(threadId), null);
        output.send(Topic.HISTORY, threadId + Keys.suffix(Keys.ERASED_ID, false), null);
        output.send(Topic.HISTORY, threadId, null);
    }
}
