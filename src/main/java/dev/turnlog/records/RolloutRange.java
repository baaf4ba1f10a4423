package dev.turnlog.records;

import dev.turnlog.support.Checksum;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Bytes of a generation, as they are in the files. */
public record RolloutRange(
        String threadId,
        Generation generation,
        long offset,
        long checksumBefore,
        ByteBuffer bytes,
        boolean atEnd,
        FileState file,
        long writerEpoch)
        implements Input {

    public long end() {
        return offset + bytes.remaining();
    }

    /** The checksum after this range, if it reaches a place in its generation and agrees with the bytes before that. */
    public OptionalLong checksumIfContinues(long place, long checksumThere) {
        Checksum checksum = checksumAt(place, checksumThere);
        int overlap = (int) (place - offset);
        return checksum == null
                ? OptionalLong.empty()
                : OptionalLong.of(checksum.add(
                        bytes.array(), bytes.arrayOffset() + bytes.position() + overlap, bytes.remaining() - overlap));
    }

    /** The running checksum at a place in this range, or null if the range does not continue from there. */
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
