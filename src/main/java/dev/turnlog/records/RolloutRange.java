package dev.turnlog.records;

import dev.turnlog.support.Checksum;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A run of raw bytes from one {@link Generation} of a rollout, with the checksum of all the bytes before it, and the
 * agent whose format they have.
 */
public record RolloutRange(
        String threadId,
        Generation generation,
        long offset,
        long checksumBefore,
        ByteBuffer bytes,
        boolean atEnd,
        FileState file,
        long writerEpoch,
        String agent)
        implements Input {

    @Override
    public Optional<String> fromHost() {
        return Optional.of(file.sighting().host());
    }

    public long end() {
        return offset + bytes.remaining();
    }

    /**
     * Returns the checksum at the end of this range, provided that the range continues a stream that has been read up
     * to the offset {@code place} and has {@code checksumThere} at that offset.
     */
    public OptionalLong checksumIfContinues(long place, long checksumThere) {
        Checksum checksum = checksumAt(place, checksumThere);
        int overlap = (int) (place - offset);
        return checksum == null
                ? OptionalLong.empty()
                : OptionalLong.of(checksum.add(
                        bytes.array(), bytes.arrayOffset() + bytes.position() + overlap, bytes.remaining() - overlap));
    }

    /**
     * Returns the running checksum at the offset {@code place}, or null if this range does not reach that offset or its
     * checksum there is not {@code checksumThere}.
     */
    private @Nullable Checksum checksumAt(long place, long checksumThere) {
        if (place < offset || place > end()) {
            return null;
        }
        var checksum = new Checksum(checksumBefore);
        return checksum.add(bytes.array(), bytes.arrayOffset() + bytes.position(), (int) (place - offset))
                        == checksumThere
                ? checksum
                : null;
    }
}
