package dev.turnlog.ops;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.ingest.files.SnapshotFile;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.read.input.StoredCopy;
import dev.turnlog.read.input.StoredInput;
import dev.turnlog.read.offline.OfflineHistory;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Rewrite;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Records;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A thread as it stood before one of its rewrites, made again from the input and masked by the rules in force. */
public record Revision(Cluster cluster, String threadId, Rewrite rewrite) {
    /** The oldest has the number 1. */
    public static Revision of(Cluster cluster, String threadId, int number) {
        List<Rewrite> rewrites = Rewrite.of(TopicScan.table(
                cluster,
                Topic.ORIGINS,
                (key, value) -> Keys.threadOf(key).equals(threadId) ? RowCodec.decode(value, Table.ORIGINS) : null)
                .values()
                .stream());
        if (number < 1 || number > rewrites.size()) {
            throw new Failure("thread " + threadId + " has no revision " + number
                    + (rewrites.isEmpty() ? ": it was never rewritten" : "; the last is " + rewrites.size()));
        }
        return new Revision(cluster, threadId, rewrites.get(number - 1));
    }

    /** It has the thread's present titles and snapshot, since earlier ones are not kept. */
    public void read(List<Table<?>> tables, Consumer<Conversation> reader) throws IOException {
        Masker masker = cluster.masker();
        try (var input = StoredInput.read(cluster, threadId)) {
            OfflineHistory.compute(
                    threadId,
                    tables,
                    ReplyPattern.of(cluster.settings().replyPattern()),
                    engine -> {
                        for (StoredCopy copy : input.before(rewrite)) {
                            copy.feed(threadId, bytes -> masker.mask(bytes, Masker.Listener.NONE), engine);
                        }
                        input.titles()
                                .forEach(title -> engine.accept(Records.with(
                                        title, "name", masker.maskText(title.name(), Masker.Listener.NONE))));
                        feedSnapshot(masker, engine);
                    },
                    conversation -> {
                        reader.accept(conversation);
                        return true;
                    });
        }
    }

    private void feedSnapshot(Masker masker, Consumer<Input> engine) throws IOException {
        var versions = new TreeMap<SnapshotVersion, SortedMap<Integer, InputStream>>();
        TopicScan.current(
                cluster,
                List.of(cluster.partition(Topic.SNAPSHOTS, threadId)),
                key -> key != null && Keys.threadOf(key).equals(threadId),
                value -> {
                    if (Codec.decodeIfSound(value, Input.class) instanceof SnapshotChunk chunk) {
                        versions.computeIfAbsent(chunk.version(), version -> new TreeMap<>())
                                .put(chunk.index(), new ByteBufferBackedInputStream(chunk.bytes()));
                    }
                });
        versions.entrySet()
                .removeIf(
                        version -> version.getValue().size() != version.getKey().chunks());
        if (!versions.isEmpty()) {
            var bytes = new SequenceInputStream(
                    Collections.enumeration(versions.lastEntry().getValue().values()));
            try (SnapshotFile file = SnapshotFile.of(bytes, 0, masker, Masker.Listener.NONE)) {
                file.chunks(threadId, file.version(file.skim().orElseThrow()), engine);
            }
        }
    }
}
