package dev.turnlog.read.input;

import dev.turnlog.engine.thread.Rewrites;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Input;
import dev.turnlog.records.Rewrite;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Limits;
import dev.turnlog.support.Scratch;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A thread's rollout files as the input topic has them, put together in a temporary folder. */
public final class StoredInput implements Closeable {
    private final Path folder;
    private final List<Title> titles = new ArrayList<>();
    private final Map<String, StoredCopy> copies = new LinkedHashMap<>();
    private long passedOver;

    private StoredInput(Path folder) {
        this.folder = folder;
    }

    /** Reads the thread's partition of the input. Like the topology, it passes over the records that it cannot use. */
    public static StoredInput read(Cluster cluster, String threadId) throws IOException {
        var input = new StoredInput(Scratch.newFolder());
        try {
            TopicScan.toEnd(cluster, List.of(cluster.partition(Topic.ROLLOUT_EVENTS, threadId)), record -> {
                if (threadId.equals(record.key())) {
                    input.add(threadId, record.value());
                }
            });
            return input;
        } catch (RuntimeException e) {
            input.close();
            throw e;
        }
    }

    private void add(String threadId, byte @Nullable [] value) {
        Input input = Codec.decodeIfSound(value, Input.class);
        if (input == null || !input.threadId().equals(threadId)) {
            passedOver++;
        } else if (input instanceof RolloutRange range
                && range.offset() >= 0
                && range.bytes().remaining() <= Limits.CHUNK_BYTES) {
            copies.computeIfAbsent(range.generation().id(), id -> new StoredCopy(range, folder.resolve(id)))
                    .add(range);
        } else if (input instanceof Title title) {
            title.addTo(titles);
        } else if (input.hasText()) {
            passedOver++;
        }
    }

    /** The number of records under the thread's key that are malformed, or have a schema that this release lacks. */
    public long passedOver() {
        return passedOver;
    }

    /** The thread's last name in each of its hosts' lists. */
    public List<Title> titles() {
        return titles;
    }

    /** All copies. The one that counts is first, and those that are unfinished or were rewritten are last. */
    public List<StoredCopy> copies() {
        List<StoredCopy> all =
                copies.values().stream().filter(copy -> Files.exists(copy.file)).toList();
        var ranked = new LinkedHashSet<>(
                Rewrites.survivors(all.stream().filter(StoredCopy::reachedEnd).toList(), StoredCopy.RANKING));
        ranked.addAll(all);
        return List.copyOf(ranked);
    }

    /**
     * The whole copies that counted before a rewrite, greatest first: the one that it replaced, and the files that the
     * thread had left by then.
     */
    public List<StoredCopy> before(Rewrite rewrite) {
        StoredCopy replaced = copies.get(rewrite.replaced());
        if (replaced == null) {
            throw new Failure("the input topic no longer holds that revision");
        }
        return Stream.concat(
                        Stream.of(replaced),
                        copies().stream()
                                .filter(copy -> copy.reachedEnd()
                                        && !copy.generation.rolloutId().equals(replaced.generation.rolloutId())
                                        && Generation.ORDER.compare(copy.generation, replaced.generation) < 0))
                .toList();
    }

    /** Writes a stretch of one of the thread's files, or of a file that it inherits from. */
    public void copyLine(String rolloutId, long offset, long length, OutputStream out) throws IOException {
        for (StoredCopy copy : copies()) {
            long start = copy.generation.ancestry().startOf(rolloutId);
            boolean holds = start < copy.generation.ancestry().length()
                    || copy.generation.rolloutId().equals(rolloutId);
            if (holds && start + offset + length <= copy.length()) {
                try (FileChannel in = FileChannel.open(copy.file)) {
                    for (long done = 0; done < length; ) {
                        done += in.transferTo(start + offset + done, length - done, Channels.newChannel(out));
                    }
                }
                return;
            }
        }
        throw new Failure("the input topic does not hold those bytes of rollout " + rolloutId);
    }

    @Override
    public void close() throws IOException {
        Utils.delete(folder.toFile());
    }
}
