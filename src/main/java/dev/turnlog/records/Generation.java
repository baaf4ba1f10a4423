package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.support.Hashes;
import java.util.Comparator;

/**
 * One copy of one reading of a rollout: the bytes that it inherits, then its own file. The greatest generation of a
 * thread is its history.
 */
public record Generation(
        String rolloutId,
        String fileName,
        boolean revert,
        boolean migrated,
        Ancestry ancestry,
        String owner,
        String copy) {

    /** By what is in the files. Copies of one reading are equal here, and their lengths decide. */
    public static final Comparator<Generation> ORDER = Comparator.comparing(Generation::revert)
            .thenComparing(Generation::rolloutId)
            .thenComparing(Generation::migrated)
            .thenComparing(generation -> generation.ancestry.missing() == null)
            .thenComparingLong(generation -> generation.ancestry.length())
            .thenComparing(generation -> generation.ancestry.basis())
            .thenComparingLong(generation -> generation.ancestry.copiedEnd());

    /** A short name for keys. */
    public String id() {
        String identity = String.join(
                "\0",
                rolloutId,
                Boolean.toString(migrated),
                Boolean.toString(ancestry.missing() == null),
                Long.toString(ancestry.length()),
                ancestry.basis().name(),
                Long.toString(ancestry.copiedEnd()),
                owner,
                copy);
        return Hashes.sha256(identity.getBytes(UTF_8)).substring(0, 16);
    }

    public Generation asCopy(String newOwner, String newCopy) {
        return new Generation(rolloutId, fileName, revert, migrated, ancestry, newOwner, newCopy);
    }
}
