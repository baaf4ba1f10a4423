package dev.turnlog.read.input;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.intake.RangeIntake;
import dev.turnlog.engine.store.AcceptedBytes;
import dev.turnlog.engine.thread.Rewrites;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Checksum;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.Uncheck;

/** One generation's bytes in a temporary file, as far as they fit together by the topology's own rules. */
public final class StoredCopy implements RangeIntake.Receiver, RangeIntake.Parking {
    static final Rewrites.Copies<StoredCopy> RANKING = new Rewrites.Copies<>() {
        @Override
        public Generation generation(StoredCopy copy) {
            return copy.generation;
        }

        @Override
        public AcceptedBytes accepted(StoredCopy copy) {
            return copy.accepted;
        }

        @Override
        public boolean isPrefix(StoredCopy shorter, StoredCopy longer) {
            return Uncheck.get(() -> Files.mismatch(shorter.file, longer.file) == shorter.length());
        }
    };

    public final Generation generation;
    public final String agent;
    final Path file;
    private final AcceptedBytes accepted = new AcceptedBytes();
    private final NavigableSet<Parked> parked =
            new TreeSet<>(Comparator.comparingLong(Parked::offset).thenComparing(Parked::file));

    private record Parked(long offset, Path file) {}

    StoredCopy(RolloutRange first, Path file) {
        this.generation = first.generation();
        this.agent = first.agent();
        this.file = file;
    }

    void add(RolloutRange range) {
        // The topology has counted what is dropped.
        new RangeIntake(accepted, this, this, (fate, bytes) -> {}).accept(range);
    }

    @Override
    public void append(byte[] bytes, int from, int to, long offset, long checksum) {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            out.write(bytes, from, to - from);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public boolean park(RolloutRange range) {
        var place = new Parked(
                range.offset(), Path.of(file + "-" + range.offset() + "-" + range.end() + "-" + range.atEnd()));
        if (!parked.add(place)) {
            return false;
        }
        return Uncheck.get(() -> {
            Files.write(place.file(), Codec.encode(range));
            return true;
        });
    }

    @Override
    public Optional<RolloutRange> unpark(long offset) {
        if (parked.isEmpty() || parked.first().offset() > offset) {
            return Optional.empty();
        }
        return Uncheck.get(() -> Optional.of(Codec.decode(
                Files.readAllBytes(requireNonNull(parked.pollFirst()).file()), RolloutRange.class)));
    }

    /** The number of its bytes: first those that it inherits, and then the file's own. */
    public long length() {
        return accepted.offset;
    }

    public long checksum() {
        return accepted.checksum;
    }

    public long writerEpoch() {
        return accepted.writerEpoch;
    }

    /** Whether it has been shipped up to its file's end. Until then it is no version of the file. */
    public boolean reachedEnd() {
        return accepted.reachedEnd;
    }

    /** Cuts it into ranges again, as the masking leaves it. */
    public void feed(String threadId, UnaryOperator<InputStream> masking, Consumer<Input> engine) throws IOException {
        var checksum = new Checksum(0);
        long before = 0;
        try (InputStream in = masking.apply(open(0))) {
            boolean atEnd = false;
            for (long offset = 0; !atEnd; offset += Limits.CHUNK_BYTES) {
                byte[] bytes = in.readNBytes(Limits.CHUNK_BYTES);
                atEnd = bytes.length < Limits.CHUNK_BYTES;
                engine.accept(new RolloutRange(
                        threadId,
                        generation,
                        offset,
                        before,
                        ByteBuffer.wrap(bytes),
                        atEnd,
                        accepted.files.get(0),
                        0,
                        agent));
                before = checksum.add(bytes, 0, bytes.length);
            }
        }
    }

    public InputStream open(long from) throws IOException {
        return Channels.newInputStream(FileChannel.open(file).position(from));
    }
}
