package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Chunk;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Message;
import dev.turnlog.records.Outline;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.rules.merge.SavedMessages;
import dev.turnlog.rules.snapshot.Snapshot;
import dev.turnlog.rules.snapshot.SnapshotParser;
import dev.turnlog.streams.engine.EngineOutput.Fate;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.StoreTables.ChunkOf;
import dev.turnlog.streams.engine.ThreadState.Arriving;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Collects a snapshot's chunks, and stores its messages once it is whole and the newest. */
final class SnapshotIntake {
    private static final int NAMED_CONFLICTS = 6;

    private final ThreadUpdate thread;
    private final ReplyPattern replies;

    SnapshotIntake(ThreadUpdate thread, ReplyPattern replies) {
        this.thread = thread;
        this.replies = replies;
    }

    /** Returns whether the thread has a new snapshot. */
    boolean accept(SnapshotChunk chunk) {
        SnapshotVersion version = chunk.version();
        SavedState saved = thread.state.saved;
        boolean known = version.chunks() > 1
                && thread.getEncoded(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(version, chunk.index())) != null;
        if (known || (saved != null && saved.version().compareTo(version) >= 0)) {
            thread.output.count(Fate.DUPLICATE, chunk.bytes().remaining());
            return false;
        }
        if (version.size() > Limits.SNAPSHOT_BYTES || chunk.index() < 0 || chunk.index() >= version.chunks()) {
            return refuse(chunk, "the snapshot is empty, or larger than " + Limits.SNAPSHOT_BYTES + " bytes");
        }
        List<Arriving> arriving = thread.state.arriving;
        int held = arriving.stream()
                .filter(a -> a.version().equals(version))
                .mapToInt(Arriving::chunks)
                .sum();
        if (held + 1 < version.chunks()) {
            arriving.removeIf(a -> a.version().equals(version));
            arriving.add(new Arriving(version, held + 1));
            thread.put(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(version, chunk.index()), new Chunk(chunk.bytes()));
            return false;
        }
        boolean stored = store(chunk);
        for (Arriving old : List.copyOf(arriving)) {
            if (old.version().equals(version) || (stored && old.version().compareTo(version) < 0)) {
                arriving.remove(old);
                IntStream.range(0, old.version().chunks())
                        .forEach(
                                index -> thread.delete(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(old.version(), index)));
            }
        }
        return stored;
    }

    private boolean store(SnapshotChunk last) {
        SnapshotVersion version = last.version();
        Supplier<InputStream> file = () -> new ChunkStream(
                version.chunks(),
                index -> index == last.index()
                        ? last.bytes()
                        : requireNonNull(thread.get(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(version, index)))
                                .bytes());
        try {
            // A first reading, so that a refusal leaves the former snapshot whole.
            if (SnapshotParser.read(file.get(), message -> {}).isEmpty()) {
                return refuse(last, "not a snapshot");
            }
            var messages = new SavedMessages(thread.id, replies, thread, this::put);
            Snapshot snapshot = SnapshotParser.read(file.get(), messages).orElseThrow();
            int before = thread.state.saved == null ? 0 : thread.state.saved.messages();
            for (int position = messages.count(); position < before; position++) {
                thread.delete(StoreTables.SLOTS, new At(StoreTables.SAVED, position));
                thread.delete(StoreTables.ENTRIES, new At(StoreTables.SAVED, position));
            }
            thread.state.saved = new SavedState(
                    version,
                    snapshot.sessionId(),
                    thread.optionalText(snapshot.title()),
                    snapshot.baseIndex(),
                    snapshot.count() != null && snapshot.entries() < snapshot.count(),
                    messages.count(),
                    messages.conflicts().stream().limit(NAMED_CONFLICTS).toList());
        } catch (IOException | Json.Refused e) {
            return refuse(last, Json.cause(e));
        }
        thread.output.count(Fate.USED, version.size());
        thread.send(Topic.RECEIPTS, Keys.snapshotReceipt(thread.id), version);
        return true;
    }

    /** cc-web saves the whole file several times a turn, and few of its messages change. */
    private void put(Message message, Outline outline) {
        byte[] encoded = Codec.encode(message);
        byte[] slot = Codec.encode(new Slot(message.position(), message.id(), Hashes.version(encoded), outline));
        var key = new At(StoreTables.SAVED, message.position());
        if (!Arrays.equals(slot, thread.getEncoded(StoreTables.SLOTS, key))) {
            thread.putEncoded(StoreTables.SLOTS, key, slot);
            thread.putEncoded(StoreTables.ENTRIES, key, encoded);
        }
    }

    private boolean refuse(SnapshotChunk chunk, String cause) {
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
        return false;
    }
}
