package dev.turnlog.streams.engine;

import dev.turnlog.records.Chunk;
import dev.turnlog.records.Entry;
import dev.turnlog.records.Message;
import dev.turnlog.records.Note;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Page;
import dev.turnlog.records.Payload;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.turn.NativeStore;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.streams.engine.StoreTables.Named;
import dev.turnlog.support.Hashes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One generation's messages and notes. Changes wait in memory, so a range writes each entry once. */
final class NativeEntries implements NativeStore {
    private final ThreadUpdate thread;
    private final String generation;
    private final NavigableMap<Long, Pending> pending = new TreeMap<>();

    /** Positions from here on were made by this range, and the store need not be asked for them. */
    private final long firstNew;

    /** Blobs that this range retained. Most are released before its end, and so are never encoded or written. */
    private final Map<Payload.Blob, Supplier<byte[]>> retained = new LinkedHashMap<>();

    /** Blobs that an earlier range retained and this one released. */
    private final List<Payload.Blob> released = new ArrayList<>();

    /** One position: its entry as it is now, which is null if it was removed, and the slot that the store still has. */
    private static final class Pending {
        @Nullable
        Entry entry;

        @Nullable
        Outline outline;

        @Nullable
        Slot stored;
    }

    NativeEntries(ThreadUpdate thread, String generation) {
        this.thread = thread;
        this.generation = generation;
        this.firstNew = thread.generation(generation).assembly.timeline.nextPosition;
    }

    private Pending at(long position) {
        Pending found = pending.get(position);
        if (found == null) {
            found = new Pending();
            if (position < firstNew) {
                found.entry = thread.get(StoreTables.ENTRIES, new At(generation, position));
                found.stored = thread.get(StoreTables.SLOTS, new At(generation, position));
                found.outline = found.stored == null ? null : found.stored.outline();
            }
            pending.put(position, found);
        }
        return found;
    }

    @Override
    public @Nullable Message message(long position) {
        return at(position).entry instanceof Message message ? message : null;
    }

    @Override
    public boolean hasNote(long position) {
        return at(position).entry instanceof Note;
    }

    @Override
    public void add(Note note) {
        set(note, null);
    }

    @Override
    public void put(Message message, @Nullable Outline outline) {
        set(message, outline);
    }

    private void set(Entry entry, @Nullable Outline outline) {
        Pending place = at(entry.position());
        place.entry = entry;
        place.outline = outline;
    }

    @Override
    public void amend(Message message) {
        Pending place = at(message.position());
        place.entry = message;
        place.outline = place.outline == null ? null : place.outline.inTurn(message.turnId());
    }

    @Override
    public List<Outline> remove(long from, long to) {
        for (Slot slot : thread.slots(generation, from, Math.min(to, firstNew))) {
            pending.computeIfAbsent(slot.position(), position -> {
                var place = new Pending();
                place.stored = slot;
                place.outline = slot.outline();
                return place;
            });
        }
        var removed = new ArrayList<Outline>();
        for (Pending place : pending.subMap(from, to).values()) {
            if (place.outline != null) {
                removed.add(place.outline);
            }
            place.entry = null;
            place.outline = null;
        }
        return removed;
    }

    /** Writes the changed entries to the store, and returns them. */
    List<EntryEdit> flush() {
        var edits = new ArrayList<EntryEdit>();
        pending.forEach((position, place) -> {
            Entry entry = place.entry;
            byte[] encoded = entry == null ? null : Codec.encode(entry);
            boolean shown = entry instanceof Note || place.outline != null;
            Slot slot = entry != null && encoded != null && shown
                    ? new Slot(position, entry.id(), Hashes.version(encoded), place.outline)
                    : null;
            boolean changed = !Objects.equals(slot, place.stored);
            if (changed) {
                thread.put(StoreTables.SLOTS, new At(generation, position), slot);
                edits.add(new EntryEdit(place.stored, slot, encoded));
            }
            if (changed || (slot == null && (entry != null || position < firstNew))) {
                thread.putEncoded(StoreTables.ENTRIES, new At(generation, position), encoded);
            }
        });
        flushRetained();
        return edits;
    }

    private void flushRetained() {
        for (Payload.Blob blob : released) {
            for (int chunk = 0; chunk < blob.chunks(); chunk++) {
                thread.delete(StoreTables.RETAINED, keyOf(blob, chunk));
            }
        }
        retained.forEach((blob, content) -> {
            byte[] bytes = content.get();
            for (int chunk = 0; chunk < blob.chunks(); chunk++) {
                thread.put(StoreTables.RETAINED, keyOf(blob, chunk), Chunk.of(bytes, chunk));
            }
        });
    }

    private Named keyOf(Payload.Blob blob, int chunk) {
        return new Named(generation, blob.sha256() + "/" + chunk);
    }

    @Override
    public void retain(Payload.Blob blob, byte[] bytes) {
        retained.put(blob, () -> bytes);
    }

    @Override
    public void retain(Payload.Blob blob, Page page) {
        retained.put(blob, () -> Codec.encode(page));
    }

    @Override
    public byte[] retainedBytes(Payload.Blob blob) {
        Supplier<byte[]> waiting = retained.get(blob);
        if (waiting != null) {
            return waiting.get();
        }
        byte[] bytes = new byte[Math.toIntExact(blob.size())];
        var whole = ByteBuffer.wrap(bytes);
        for (int chunk = 0; chunk < blob.chunks(); chunk++) {
            whole.put(Objects.requireNonNull(thread.get(StoreTables.RETAINED, keyOf(blob, chunk)))
                    .bytes());
        }
        return bytes;
    }

    @Override
    public Page retainedPage(Payload.Blob blob) {
        return Codec.decode(retainedBytes(blob), Page.class);
    }

    @Override
    public void release(Payload.Blob blob) {
        if (retained.remove(blob) == null) {
            released.add(blob);
        }
    }

    @Override
    public @Nullable Long mark(Index index, String name) {
        Mark mark = thread.get(table(index), new Named(generation, name));
        return mark == null ? null : mark.value();
    }

    @Override
    public void mark(Index index, String name, @Nullable Long position) {
        thread.put(table(index), new Named(generation, name), position == null ? null : new Mark(position));
    }

    private static StoreTable<Named, Mark> table(Index index) {
        return switch (index) {
            case MESSAGE_ID -> StoreTables.MESSAGE_IDS;
            case TURN -> StoreTables.TURN_STARTS;
            case UNANSWERED_TURN -> StoreTables.UNANSWERED_TURNS;
            case OPEN_CALL -> StoreTables.OPEN_CALLS;
        };
    }

    @Override
    public Payload.Blob put(byte[] bytes) {
        return thread.put(bytes);
    }

    @Override
    public Payload.Blob put(Page page) {
        return thread.put(page);
    }
}
