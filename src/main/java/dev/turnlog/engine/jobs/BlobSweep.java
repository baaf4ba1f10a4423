package dev.turnlog.engine.jobs;

import dev.turnlog.engine.store.Mark;
import dev.turnlog.engine.store.Phase;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.engine.thread.LongWork;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Payload;
import dev.turnlog.records.Topic;
import java.time.Duration;
import java.util.ArrayList;

/**
 * Deletes a thread's blobs that nothing names any more, such as the pages of former rules or of a replaced snapshot. The content topic
 * cannot be read back, so only a rebuild shows which they are: it makes again every blob that is still needed.
 */
final class BlobSweep implements LongWork {
    /** A reader may be this far behind, as for tombstones, and so may still meet a record of the former build. */
    private static final Duration GRACE = Duration.ofDays(7);

    private String cursor = "";

    static void noteSwitch(OpenThread thread, long now) {
        thread.rows.put(StoreTables.SWITCHED_AT, "", new Mark(now));
    }

    /** In any other phase the topics may still hold records of the former build. */
    static boolean isDue(OpenThread thread, long now) {
        Mark switched = thread.state.build > 0 && thread.state.phase == Phase.FOLLOWING
                ? thread.rows.get(StoreTables.SWITCHED_AT, "")
                : null;
        return switched != null && now - switched.value() >= GRACE.toMillis();
    }

    @Override
    public boolean advance(OpenThread thread) {
        var piece = new ArrayList<Payload.Blob>();
        thread.rows.scanText(StoreTables.IN_CONTENT, cursor, "0", (key, size) -> {
            piece.add(new Payload.Blob(key.substring(1), size.value()));
            cursor = key + "\0";
            return piece.size() < PIECE;
        });
        for (Payload.Blob blob : piece) {
            if (thread.rows.getEncoded(StoreTables.MADE_BLOBS, blob.sha256()) == null) {
                retract(thread.output, thread.id, blob);
                thread.rows.put(StoreTables.IN_CONTENT, blob.sha256(), null);
            }
        }
        if (piece.size() < PIECE) {
            thread.rows.put(StoreTables.SWITCHED_AT, "", null);
        }
        return piece.size() < PIECE;
    }

    static void retract(EngineOutput output, String threadId, Payload.Blob blob) {
        for (int chunk = 0; chunk < blob.chunks(); chunk++) {
            output.send(Topic.CONTENT, Keys.content(threadId, blob.sha256(), chunk), null);
        }
    }
}
