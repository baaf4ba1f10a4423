package dev.turnlog.engine.jobs;

import dev.turnlog.engine.ErasedThreads;
import dev.turnlog.engine.GuardedEngine;
import dev.turnlog.engine.store.ByteStore;
import dev.turnlog.engine.store.Mark;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.store.ThreadErasure;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.engine.thread.LongWork;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Payload;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Optional;

/**
 * The deletion of erased threads' rows, in pieces. A row that says what a topic holds gets its tombstone as it goes.
 *
 * <p>No read spans topics atomically, and a reader fails on a message whose content is gone. So content goes in a later
 * transaction than the thread itself.
 */
record Wipe(ByteStore store, EngineOutput output, ErasedThreads erased) {

    /** The waiting threads' ids follow one of these in a key. All that readers see goes first, for every thread. */
    private static final String PUBLISHED = "!wiping/1/";

    private static final String REST = "!wiping/2/";

    Wipe(GuardedEngine engine) {
        this(engine.store, engine.output, engine.erased);
    }

    void enqueue(String threadId) {
        store.put(PUBLISHED + threadId, Codec.encode(new Mark(0)));
    }

    Job.Next advance() {
        String queue = firstIn(PUBLISHED).isPresent() ? PUBLISHED : REST;
        firstIn(queue).ifPresent(threadId -> advance(queue, threadId));
        if (firstIn(queue).isPresent()) {
            return Job.Next.PIECE;
        }
        return firstIn(REST).isPresent() ? Job.Next.STEP : Job.Next.NOTHING;
    }

    private Optional<String> firstIn(String queue) {
        var first = new ArrayList<String>(1);
        store.scan(queue, queue + "~", (key, value) -> !first.add(key.substring(queue.length())));
        return first.stream().findFirst();
    }

    private void advance(String queue, String threadId) {

        ThreadErasure erasure = erased.get(threadId);
        String prefix = threadId + "/";
        boolean published = queue.equals(PUBLISHED);
        // The tables of what has been sent sort between these two, but for that of content.
        String from = published ? prefix + Topic.HISTORY.suffix() : prefix;
        String to = published ? prefix + Topic.SET_ASIDE.suffix() + "0" : threadId + "0";

        var piece = new LinkedHashMap<String, Long>();
        store.scan(erasure.cursor.isEmpty() ? from : erasure.cursor, to, (key, value) -> {
            // The upper bound may be another thread's id.
            if (key.startsWith(prefix)) {
                boolean blob = key.startsWith(StoreTables.IN_CONTENT.name() + "/", prefix.length());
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
        StoreTables.SENT.forEach((topic, table) -> {
            if (row.startsWith(table.name())) {
                output.send(topic, threadId + row.substring(table.name().length()), null);
            }
        });
        if (row.startsWith(StoreTables.IN_CONTENT.name())) {
            BlobSweep.retract(output, threadId, new Payload.Blob(row.substring(row.indexOf('/') + 1), blobSize));
        }
    }

    private void retractHead(String threadId) {
        output.send(Topic.RECEIPTS, Keys.tally(threadId), null);
        output.send(Topic.HISTORY, threadId + Keys.suffix(Keys.ERASED_ID, false), null);
        output.send(Topic.HISTORY, threadId, null);
    }
}
