package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Excerpt;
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
import dev.turnlog.rules.table.LongText;
import dev.turnlog.streams.engine.EngineOutput.Fate;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.StoreTables.ChunkOf;
import dev.turnlog.streams.engine.ThreadState.Arriving;
import dev.turnlog.streams.engine.ThreadState.SavedState;
import dev.turnlog.support.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stores the messages of a snapshot that is whole and has been checked, in the place of the former one's. */
final class SnapshotStoring implements LongWork {
    private static final int PIECE_CHARS = 8 << 20;

    private final SnapshotVersion version;
    private final SnapshotChanges changes;

    /** All but the messages. It is null while those are being read. */
    private @Nullable Snapshot snapshot;

    /** The next position at which the former snapshot may have a message too many. */
    private int surplus;

    SnapshotStoring(SnapshotVersion version, SnapshotChanges changes) {
        this.version = version;
        this.changes = changes;
    }

    /** Begins on a snapshot whose chunks are all in the store. An earlier try may have overwritten some messages. */
    static SnapshotStoring inSteps(ThreadUpdate thread, SnapshotVersion version, ReplyPattern replies) {
        try {
            return new SnapshotStoring(
                    version, new SnapshotChanges(thread.id, open(thread, version, null), replies, List.of()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The last chunk is in the store too, unless it is given. */
    static InputStream open(ThreadUpdate thread, SnapshotVersion version, @Nullable SnapshotChunk last) {
        return new ChunkStream(
                version.chunks(),
                index -> last != null && index == last.index()
                        ? last.bytes()
                        : requireNonNull(thread.get(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(version, index)))
                                .bytes());
    }

    @Override
    public boolean advance(ThreadUpdate thread) {
        if (snapshot == null) {
            storeSome(thread);
            return false;
        }
        int before = thread.state.saved == null ? 0 : thread.state.saved.messages();
        for (int end = Math.min(before, surplus + PIECE); surplus < end; surplus++) {
            thread.delete(StoreTables.SLOTS, new At(StoreTables.SAVED, surplus));
            thread.delete(StoreTables.ENTRIES, new At(StoreTables.SAVED, surplus));
        }
        if (surplus >= before) {
            complete(thread, snapshot);
        }
        return surplus >= before;
    }

    private void storeSome(ThreadUpdate thread) {
        try {
            if (changes.read(PIECE, PIECE_CHARS)) {
                snapshot = changes.checkRest();
                surplus = changes.places().count();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        changes.take().forEach(changed -> put(thread, changed));
    }

    private static void put(ThreadUpdate thread, SnapshotChanges.Changed changed) {
        Message message = SavedMessages.of(thread.id, changed.place(), changed.entry(), thread);
        String text = changed.entry().content();
        byte[] encoded = Codec.encode(message);
        var made = new Slot(message.position(), message.id(), Hashes.version(encoded), Outline.of(message, text));
        byte[] slot = Codec.encode(made);
        var key = new At(StoreTables.SAVED, message.position());
        if (!Arrays.equals(slot, thread.getEncoded(StoreTables.SLOTS, key))) {
            thread.putEncoded(StoreTables.SLOTS, key, slot);
            thread.putEncoded(StoreTables.ENTRIES, key, encoded);
            if (message.text() == null) {
                thread.put(StoreTables.LONG_TEXTS, key, LongText.of(text));
            }
            if (thread.lastMerge != null) {
                thread.lastMerge.putSaved(made);
            }
        }
    }

    private void complete(ThreadUpdate thread, Snapshot snapshot) {
        thread.state.saved = new SavedState(
                version,
                snapshot.sessionId(),
                thread.optionalText(snapshot.title()),
                snapshot.baseIndex(),
                snapshot.count() != null && snapshot.entries() < snapshot.count(),
                changes.places().count(),
                changes.places().conflicts(),
                Excerpt.cut(snapshot.title()));
        thread.lastSave = new LastSave(thread.state.build, version, changes.entries());
        if (thread.lastMerge != null) {
            thread.lastMerge.cutSaved(changes.places().count());
        }
        thread.state.storing = null;
        thread.state.stale = true;
        thread.endsChange = true;
        dropChunks(thread, other -> other.compareTo(version) <= 0);
        reportUnusable(thread, snapshot.unusable());
        thread.output.count(Fate.USED, version.size());
        thread.send(Topic.RECEIPTS, Keys.snapshotReceipt(thread.id), version);
    }

    /** Each save has the same bad entries again, so a thread has one letter for them, until a save has none. */
    private void reportUnusable(ThreadUpdate thread, @Nullable String cause) {
        var letter = new DeadLetter(
                thread.id, null, "", "the thread's snapshot", 0, version.size(), String.valueOf(cause), null);
        if (cause != null || thread.state.hasSnapshotLetter) {
            thread.send(Topic.DEAD_LETTERS, letter.key(), cause == null ? null : letter);
        }
        thread.state.hasSnapshotLetter = cause != null;
    }

    static void dropChunks(ThreadUpdate thread, Predicate<SnapshotVersion> versions) {
        for (Arriving old : List.copyOf(thread.state.arriving)) {
            if (versions.test(old.version())) {
                thread.state.arriving.remove(old);
                IntStream.range(0, old.version().chunks())
                        .forEach(
                                index -> thread.delete(StoreTables.SNAPSHOT_CHUNKS, new ChunkOf(old.version(), index)));
            }
        }
    }
}
