package dev.turnlog.records;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a rollout inherits from other files, as the shipper worked it out on the host that has them. A rollout inherits
 * either by linking to the start of another file ({@code segments}), or by beginning with a copy of its parent's lines
 * ({@code copiedEnd}).
 */
public record Ancestry(
        List<Segment> segments, boolean context, @Nullable String missing, Basis basis, long copiedEnd) {
    public static final Ancestry NONE = new Ancestry(List.of(), false, null, Basis.NONE, 0);

    /** The first {@code length} bytes of another rollout file. One with no bytes only names the thread that the shipper found to be the parent. */
    public record Segment(String threadId, String rolloutId, String fileName, long length) {}

    /**
     * How the end of the copied lines was found, least reliable first: not at all, from timestamps alone, or by
     * comparison with the parent's file.
     */
    public enum Basis {
        NONE,
        TIMES,
        PARENT
    }

    /** Names a parent and takes no bytes from it, which is what {@link #namedParent} reads back. */
    public static Ancestry naming(String parent, long copiedEnd) {
        return new Ancestry(List.of(new Segment(parent, parent, "", 0)), false, null, Basis.PARENT, copiedEnd);
    }

    /** Returns the number of inherited bytes that come before the rollout's own file. */
    public long length() {
        long length = 0;
        for (Segment segment : segments) {
            length += segment.length();
        }
        return length;
    }

    /**
     * Returns the offset at which an inherited file's bytes begin, or for any other id, that of the rollout's own file.
     */
    public long startOf(String rolloutId) {
        return segments.stream()
                .takeWhile(segment -> !segment.rolloutId().equals(rolloutId))
                .mapToLong(Segment::length)
                .sum();
    }

    /** The thread that is only named, with no bytes taken from it. */
    public Optional<String> namedParent() {
        return length() > 0 ? Optional.empty() : segments.stream().findFirst().map(Segment::threadId);
    }
}
