package dev.turnlog.records;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a rollout takes from other files, as the shipper found it beside them. */
public record Ancestry(
        List<Segment> segments, boolean context, @Nullable String missing, Basis basis, long copiedEnd) {
    public static final Ancestry NONE = new Ancestry(List.of(), false, null, Basis.NONE, 0);

    /** The start of another file. */
    public record Segment(String threadId, String rolloutId, String fileName, long length) {}

    /** How the end of the copied lines was found, worst first. */
    public enum Basis {
        NONE,
        TIMES,
        PARENT
    }

    /** The bytes before the generation's own file. */
    public long length() {
        long length = 0;
        for (Segment segment : segments) {
            length += segment.length();
        }
        return length;
    }

    /** Where an inherited file's bytes begin. For any other id, that is where the generation's own file does. */
    public long startOf(String rolloutId) {
        return segments.stream()
                .takeWhile(segment -> !segment.rolloutId().equals(rolloutId))
                .mapToLong(Segment::length)
                .sum();
    }
}
