package dev.turnlog.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.intake.RangeIntake;
import dev.turnlog.engine.store.ByteStore;
import dev.turnlog.engine.store.DeferredInput;
import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Receipt.FileProgress;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An erased thread's receipts, which hold no text. They tell whether it has grown, and answer a shipper that has not heard of the erasure yet. */
public record KeptReceipts(String threadId, ByteStore store, EngineOutput output) {

    /** An early range is not kept. Its stall has the shipper send the gap, and the range again. */
    private static final RangeIntake.Parking NOWHERE = new RangeIntake.Parking() {
        @Override
        public boolean park(RolloutRange range) {
            return false;
        }

        @Override
        public Optional<RolloutRange> unpark(long offset) {
            return Optional.empty();
        }
    };

    /** Keeps what has been sent to the files topic for a thread whose rows are about to go. */
    public void keep(OpenThread thread) {
        thread.state.generations.forEach(
                id -> keep(threadId + "/" + id, thread.generation(id).state.receipt(threadId)));
        thread.state.titles.forEach(title -> keep(title.receiptKey(), title.receipt()));
        thread.state.closures.stream()
                .map(file -> new Closure(threadId, file))
                .forEach(closure -> keep(closure.receiptKey(), closure));
        if (thread.state.saved != null) {
            keep(Keys.snapshotReceipt(threadId), thread.state.saved.version());
        }
        for (long number = thread.state.firstDeferred; number < thread.state.nextDeferred; number++) {
            DeferredInput waiting = requireNonNull(thread.rows.get(StoreTables.DEFERRED, number));
            acknowledge(Codec.decode(waiting.value().array(), Input.class));
        }
    }

    void keep(String key, Receipt receipt) {
        store.put(StoreTables.KEPT_RECEIPT + key, Codec.encode(receipt));
    }

    private @Nullable Receipt get(String key) {
        byte[] stored = store.get(StoreTables.KEPT_RECEIPT + key);
        return stored == null ? null : Codec.decode(stored, Receipt.class);
    }

    private Map<String, Receipt> all() {
        var receipts = new LinkedHashMap<String, Receipt>();
        String prefix = StoreTables.KEPT_RECEIPT + threadId;
        store.scan(prefix + "/", prefix + "0", (key, value) -> {
            receipts.put(key.substring(StoreTables.KEPT_RECEIPT.length()), Codec.decode(value, Receipt.class));
            return true;
        });
        return receipts;
    }

    void acknowledge(Input input) {
        if (input instanceof RolloutRange range) {
            String key = threadId + "/" + range.generation().id();
            send(key, after(range, get(key)));
        } else if (input instanceof SnapshotChunk chunk) {
            String key = Keys.snapshotReceipt(threadId);
            if (!(get(key) instanceof SnapshotVersion known) || chunk.version().compareTo(known) > 0) {
                send(key, chunk.version());
            }
        } else if (input instanceof Title title && title.hasText()) {
            send(title.receiptKey(), title.receipt());
        }
    }

    private void send(String key, Receipt receipt) {
        keep(key, receipt);
        output.send(Topic.RECEIPTS, key, Codec.encode(receipt));
    }

    private FileProgress after(RolloutRange range, @Nullable Receipt before) {
        var state = new GenerationState();
        state.generation = range.generation();
        if (before instanceof FileProgress file) {
            state.accepted.offset = file.offset();
            state.accepted.checksum = file.checksum();
            state.accepted.atEnd = file.atEnd();
            state.accepted.stalls = file.stalls();
            state.accepted.files = new ArrayList<>(file.files());
        }
        new RangeIntake(state.accepted, (bytes, from, to, offset, checksum) -> {}, NOWHERE, (fate, bytes) -> {})
                .accept(range);
        return state.receipt(threadId);
    }

    /** Whether the conversation has gone on. Another copy of a file, a move, a new title or a mere save is no sign of that. */
    boolean isGrowth(Input input) {
        Extent known = Extent.of(all().values(), 0);
        return input instanceof SnapshotChunk chunk
                ? !known.covers(chunk.version())
                : input instanceof RolloutRange range
                        && range.hasText()
                        && !known.covers(Extent.FileLength.of(range.generation(), range.end()));
    }

    /** Takes all receipts back, so that shippers send the thread from its start. */
    void withdraw() {
        all().forEach((key, receipt) -> {
            output.send(Topic.RECEIPTS, key, null);
            store.put(StoreTables.KEPT_RECEIPT + key, null);
        });
    }
}
