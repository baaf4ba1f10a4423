package dev.turnlog.records;

import dev.turnlog.support.Times;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How much of a thread there is: the lengths of its files, and its newest snapshot. It holds no text, so it may outlast an erasure.
 *
 * @param at when that was so, in milliseconds since 1970
 */
public record Extent(List<FileLength> files, @Nullable SnapshotVersion snapshot, long at) {
    public record FileLength(String rolloutId, boolean migrated, long inherited, long own) {
        /** A generation's file, if its bytes end at that offset. */
        public static FileLength of(Generation generation, long end) {
            long inherited = generation.ancestry().length();
            return new FileLength(generation.rolloutId(), generation.migrated(), inherited, end - inherited);
        }

        /** Whether the other is this file, and no longer. */
        private boolean reaches(FileLength other) {
            return rolloutId.equals(other.rolloutId) && migrated == other.migrated && own >= other.own;
        }

        private boolean replaces(FileLength other) {
            return (reaches(other) && inherited >= other.inherited)
                    || (rolloutId.equals(other.rolloutId) && migrated && !other.migrated);
        }
    }

    /** What a thread's receipts say has been accepted. The notice of an expiry counts with what it knew. */
    public static Extent of(Collection<Receipt> receipts, long at) {
        var files = new LinkedHashSet<FileLength>();
        var snapshots = new TreeSet<SnapshotVersion>();
        for (Receipt receipt : receipts) {
            if (receipt instanceof Receipt.FileProgress file) {
                files.add(FileLength.of(file.generation(), file.offset()));
            } else if (receipt instanceof SnapshotVersion version) {
                snapshots.add(version);
            } else if (receipt instanceof ErasureNotice notice && notice.extent() != null) {
                files.addAll(notice.extent().files);
                Optional.ofNullable(notice.extent().snapshot).ifPresent(snapshots::add);
            }
        }
        return new Extent(List.copyOf(files), snapshots.pollLast(), at);
    }

    public boolean covers(FileLength file) {
        return files.stream().anyMatch(known -> known.reaches(file));
    }

    /** A mere save, with no later {@code updated}, adds nothing. */
    public boolean covers(SnapshotVersion version) {
        return snapshot != null && Times.compare(version.updated(), snapshot.updated()) <= 0;
    }

    /** Whether all of this could be made again from the others together. */
    public boolean isWithin(Collection<Extent> others) {
        return (snapshot == null || others.stream().anyMatch(other -> other.covers(snapshot)))
                && files.stream()
                        .allMatch(file -> others.stream()
                                .flatMap(other -> other.files.stream())
                                .anyMatch(held -> held.replaces(file)));
    }
}
