package dev.turnlog.streams.engine;

import dev.turnlog.records.Chunk;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.rules.snapshot.Snapshot;
import dev.turnlog.rules.snapshot.SnapshotParser;
import dev.turnlog.streams.engine.EngineOutput.Fate;
import dev.turnlog.streams.engine.StoreTables.ChunkOf;
import dev.turnlog.streams.engine.ThreadState.Arriving;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Collects a snapshot's chunks, and has its messages stored once it is whole and the newest. */
final class SnapshotIntake {
    /** A snapshot past either size is stored in steps, so that no transaction takes long. */
    private static final long LARGE_PARTS = 50_000;

    private static final long LARGE_BYTES = 64 << 20;

    private final ThreadUpdate thread;
    private final ReplyPattern replies;

    SnapshotIntake(ThreadUpdate thread, ReplyPattern replies) {
        this.thread = thread;
        this.replies = replies;
    }

    void accept(SnapshotChunk chunk) {
        SnapshotVersion version = chunk.version();
        SavedState saved = thread.state.saved;
        boolean known = version.chunks() > 1
                && thread.getEncoded(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(version, chunk.index())) != null;
        if (known || (saved != null && saved.version().compareTo(version) >= 0)) {
            thread.output.count(Fate.DUPLICATE, chunk.bytes().remaining());
            return;
        }
        if (version.size() > Limits.SNAPSHOT_BYTES || chunk.index() < 0 || chunk.index() >= version.chunks()) {
            refuse(chunk, "the snapshot is empty, or larger than " + Limits.SNAPSHOT_BYTES + " bytes");
            return;
        }
        int held = thread.state.arriving.stream()
                .filter(a -> a.version().equals(version))
                .mapToInt(Arriving::chunks)
                .sum();
        if (held + 1 < version.chunks()) {
            hold(chunk, held);
            return;
        }
        Snapshot snapshot = check(chunk);
        if (snapshot == null) {
            SnapshotStoring.dropChunks(thread, version::equals);
        } else if (snapshot.parts() > LARGE_PARTS || version.size() > LARGE_BYTES) {
            hold(chunk, held);
            thread.state.storing = version;
        } else {
            new SnapshotStoring(thread, version, chunk, replies).finish(thread);
        }
    }

    private void hold(SnapshotChunk chunk, int held) {
        thread.state.arriving.removeIf(a -> a.version().equals(chunk.version()));
        thread.state.arriving.add(new Arriving(chunk.version(), held + 1));
        thread.put(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(chunk.version(), chunk.index()), new Chunk(chunk.bytes()));
    }

    /** Reads it once without storing anything, so that a refusal leaves the former snapshot whole. */
    private @Nullable Snapshot check(SnapshotChunk last) {
        try {
            return SnapshotParser.read(SnapshotStoring.open(thread, last.version(), last), message -> {})
                    .orElseThrow(() -> new Json.Refused("not a snapshot"));
        } catch (IOException | Json.Refused e) {
            refuse(last, Json.cause(e));
            return null;
        }
    }

    private void refuse(SnapshotChunk chunk, String cause) {
        SnapshotVersion version = chunk.version();
        thread.output.count(Fate.UNREADABLE, version.size());
        thread.deadLetter(new DeadLetter(
                thread.id,
                null,
                "",
                "snapshot " + version.sha256(),
                0,
                version.size(),
                cause,
                version.chunks() == 1 ? chunk.bytes() : null));
    }
}
