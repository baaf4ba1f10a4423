package dev.turnlog.kafka;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A thread's rollout files as the input topic has them, put together in a temporary folder. */
public final class StoredInput implements Closeable {
    private final Path folder;
    private final List<Title> titles = new ArrayList<>();
    private final Map<String, Copy> copies = new HashMap<>();

    /** One generation's bytes, as far as they fit together by the topology's own rules. */
    public static final class Copy {
        public final Generation generation;
        private final Path file;
        private long length;
        private long checksum;
        private long writerEpoch;

        private boolean reachedEnd;
        private boolean stalled;

        private Copy(Generation generation, Path file) {
            this.generation = generation;
            this.file = file;
        }

        /** The inherited bytes and then the file's own. */
        public long length() {
            return length;
        }

        public long checksum() {
            return checksum;
        }

        public long writerEpoch() {
            return writerEpoch;
        }

        /** Whether it has been shipped up to its file's end. Until then it is no version of the file. */
        public boolean reachedEnd() {
            return reachedEnd;
        }

        public InputStream open(long from) throws IOException {
            return Channels.newInputStream(FileChannel.open(file).position(from));
        }
    }

    private StoredInput(Path folder) {
        this.folder = folder;
    }

    /** Reads the thread's partition of the input. */
    public static StoredInput read(Cluster cluster, String threadId) throws IOException {
        var input = new StoredInput(Files.createTempDirectory("turnlog"));
        try {
            // A range that came before its turn fits on a later pass, once the gap before it is closed.
            for (long before = -1;
                    before < input.size()
                            && (before < 0 || input.copies.values().stream().anyMatch(copy -> copy.stalled)); ) {
                before = input.size();
                input.copies.values().forEach(copy -> copy.stalled = false);
                TopicScan.toEnd(cluster, List.of(cluster.partition(Topic.ROLLOUT_EVENTS, threadId)), record -> {
                    Input read = threadId.equals(record.key()) ? Codec.decode(record.value(), Input.class) : null;
                    if (read instanceof RolloutRange range) {
                        input.add(range);
                    } else if (read instanceof Title title) {
                        title.addTo(input.titles);
                    }
                });
            }
            return input;
        } catch (RuntimeException e) {
            input.close();
            throw e;
        }
    }

    private long size() {
        return copies.values().stream().mapToLong(Copy::length).sum();
    }

    private void add(RolloutRange range) {
        Copy copy =
                copies.computeIfAbsent(range.generation().id(), id -> new Copy(range.generation(), folder.resolve(id)));
        if (range.writerEpoch() < copy.writerEpoch) {
            return;
        }
        copy.writerEpoch = range.writerEpoch();
        copy.stalled |= range.offset() > copy.length;
        OptionalLong after = range.checksumIfContinues(copy.length, copy.checksum);
        if (after.isEmpty()) {
            return;
        }
        int overlap = (int) (copy.length - range.offset());
        try (OutputStream out =
                Files.newOutputStream(copy.file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            out.write(
                    range.bytes().array(),
                    range.bytes().arrayOffset() + overlap,
                    range.bytes().remaining() - overlap);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        copy.length = range.end();
        copy.checksum = after.getAsLong();
        copy.reachedEnd |= range.atEnd();
    }

    /** The last name in each index. */
    public List<Title> titles() {
        return titles;
    }

    /** All copies, the one that counts first. */
    public List<Copy> copies() {
        return copies.values().stream()
                .filter(copy -> Files.exists(copy.file))
                .sorted(Comparator.comparing(Copy::reachedEnd)
                        .thenComparing(copy -> copy.generation, Generation.ORDER)
                        .thenComparingLong(Copy::length)
                        .thenComparingLong(Copy::checksum)
                        .reversed())
                .toList();
    }

    /** Writes a stretch of one of the thread's files, or of a file that it inherits from. */
    public void copyLine(String rolloutId, long offset, long length, OutputStream out) throws IOException {
        for (Copy copy : copies()) {
            long start = copy.generation.ancestry().startOf(rolloutId);
            boolean holds = start < copy.generation.ancestry().length()
                    || copy.generation.rolloutId().equals(rolloutId);
            if (holds && start + offset + length <= copy.length) {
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
        org.apache.kafka.common.utils.Utils.delete(folder.toFile());
    }
}
