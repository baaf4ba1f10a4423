package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Source;
import dev.turnlog.records.Message;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.rules.merge.Merge;
import dev.turnlog.rules.table.Rows;
import dev.turnlog.support.Hashes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends a thread's messages and notes where they differ from what was sent before, and keeps the head's sums. */
final class PublishedRecords {
    private final ThreadUpdate thread;
    private final Topic topic;
    private final StoreTable<String, Published> table;
    private final LongConsumer addToSum;

    private PublishedRecords(
            ThreadUpdate thread, Topic topic, StoreTable<String, Published> table, LongConsumer addToSum) {
        this.thread = thread;
        this.topic = topic;
        this.table = table;
        this.addToSum = addToSum;
    }

    static PublishedRecords history(ThreadUpdate thread) {
        return new PublishedRecords(
                thread, Topic.HISTORY, StoreTables.IN_HISTORY, more -> thread.state.historySum += more);
    }

    static PublishedRecords setAside(ThreadUpdate thread) {
        return new PublishedRecords(
                thread, Topic.SET_ASIDE, StoreTables.IN_SET_ASIDE, more -> thread.state.setAsideSum += more);
    }

    /** What the topic holds under the key that is the thread's id and this suffix. */
    @Nullable
    Published get(String suffix) {
        return thread.get(table, suffix);
    }

    /** Up to that many of the thread's records in the topic, in the order of their key suffixes, from this one on. */
    Map<String, Published> from(String first, int most) {
        var found = new LinkedHashMap<String, Published>();
        // Both separators of a suffix sort before a digit.
        thread.scan(
                table, first, "0", (suffix, published) -> found.put(suffix, published) == null && found.size() < most);
        return found;
    }

    /** Sends a message or note of the rollout. Its encoding is read from the store unless it is given. */
    void sendNative(Slot slot, Source source, @Nullable Published before, byte @Nullable [] encoded) {
        publish(slot.keySuffix(), before, slot.version(), source, () -> {
            byte[] stored = encoded != null ? encoded : entry(requireNonNull(thread.state.current), slot);
            if (source == Source.NATIVE) {
                return stored;
            }
            Message.Builder live = Codec.decode(stored, Message.class).edit();
            live.source = source;
            return Codec.encode(live.build());
        });
    }

    /** Sends a message of the snapshot, linked to the native one that it stands for. */
    void sendSaved(Slot slot, @Nullable Outline standsFor) {
        long version =
                slot.version() + (standsFor == null ? 0 : Hashes.version(Codec.encode(new Slot(0, "", 0, standsFor))));
        publish(
                slot.keySuffix(),
                get(slot.keySuffix()),
                version,
                Source.SNAPSHOT,
                () -> Codec.encode(
                        Merge.linked(Codec.decode(entry(StoreTables.SAVED, slot), Message.class), standsFor)));
    }

    private byte[] entry(String generation, Slot slot) {
        return requireNonNull(thread.getEncoded(StoreTables.ENTRIES, new StoreTables.At(generation, slot.position())));
    }

    /** The record is asked for only if it has to be sent. */
    private void publish(
            String suffix, @Nullable Published before, long version, Source source, Supplier<byte[]> record) {
        boolean unchanged = before != null && before.version() == version && before.source() == source;
        boolean hasRow = topic == Topic.HISTORY;
        if (unchanged && !(hasRow && thread.state.tablesStale)) {
            return;
        }
        byte[] encoded = record.get();
        String nativeId = hasRow ? sendRow(suffix, before, Codec.decode(encoded, Message.class)) : null;
        var after = new Published(version, source, Hashes.crc32c(encoded), nativeId);
        if (after.equals(before)) {
            return;
        }
        thread.put(table, suffix, after);
        if (!unchanged) {
            thread.output.send(topic, thread.id + suffix, encoded);
            addToSum.accept(after.checksum() - (before == null ? 0 : before.checksum()));
        }
    }

    /** Returns the id of the native message that this one stands for, which decides its row's key. */
    private @Nullable String sendRow(String suffix, @Nullable Published before, Message message) {
        var rows = new MessageRows(thread);
        if (before != null && !Rows.messageId(message).equals(requireNonNullElse(before.nativeId(), message.id()))) {
            rows.retract(suffix, before.nativeId());
        }
        rows.send(suffix, message);
        return message.nativeId();
    }

    void retract(String suffix, @Nullable Published before) {
        if (before != null) {
            thread.delete(table, suffix);
            thread.output.send(topic, thread.id + suffix, null);
            addToSum.accept(-before.checksum());
            if (topic == Topic.HISTORY) {
                new MessageRows(thread).retract(suffix, before.nativeId());
            }
        }
    }
}
