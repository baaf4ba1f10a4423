package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.support.Hashes;
import java.util.Comparator;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One version of a thread's rollout as a stream of bytes: the bytes that it inherits, then its own file.
 *
 * <p>A thread gets a new generation whenever its bytes change other than by appending: when Codex reverts the thread
 * into a new file, when it migrates the file to its newer format, or when a missing inherited file turns up. Copies of
 * a file that diverge, or that grow on different hosts, are separate generations too. Each generation is assembled on
 * its own, and the greatest by {@link #ORDER} gives the thread's history.
 */
public record Generation(
        String rolloutId,
        String fileName,
        boolean revert,
        boolean migrated,
        Ancestry ancestry,
        String owner,
        String copy) {

    private static final String SAME_MASKS = "=";
    private static final Pattern CORRECTION = Pattern.compile(".*~(\\d{1,9})\\.\\d+");
    private static final Pattern COPY_NUMBER = Pattern.compile(".*\\.(\\d{1,9})");

    /**
     * Orders generations by what their files contain. Copies of the same file compare equal, and then the longer wins.
     */
    public static final Comparator<Generation> ORDER = Comparator.comparing(Generation::revert)
            .thenComparing(Generation::rolloutId)
            .thenComparing(Generation::migrated)
            .thenComparing(generation -> generation.ancestry.missing() == null)
            .thenComparingLong(generation -> generation.ancestry.length())
            .thenComparing(generation -> generation.ancestry.basis())
            .thenComparingLong(generation -> generation.ancestry.copiedEnd());

    /** Returns a short hash that identifies this generation in record keys and store keys. */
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

    /** Shippers since the first release number a file's copies. */
    public int copyNumber() {
        Matcher number = COPY_NUMBER.matcher(copy);
        return number.matches() ? Integer.parseInt(number.group(1)) : 0;
    }

    /**
     * How often its host had taken back what it had found about the file's parent. A file that was half written when it was compared can
     * mislead, and {@link #ORDER} cannot tell that.
     */
    public int correction() {
        Matcher number = CORRECTION.matcher(copy);
        return number.matches() ? Integer.parseInt(number.group(1)) : 0;
    }

    /** Whether its shipper knew that the rules for secrets were still those of the file's copy before. */
    public boolean hasMasksOfItsForerunner() {
        return copy.startsWith(SAME_MASKS);
    }

    /** The id of a file's next copy in a home, from which {@link #copyNumber} and {@link #correction} can be read. */
    public static String copyId(String home, int correction, int number, boolean sameMasks) {
        return (sameMasks ? SAME_MASKS : "")
                + Hashes.uuid(home, Integer.toString(number)).substring(0, 8)
                + (correction == 0 ? "" : "~" + correction) + "." + number;
    }

    /** Whether both read the same bytes, whatever each has found about where they come from. */
    public boolean hasBytesOf(Generation other) {
        return rolloutId.equals(other.rolloutId)
                && revert == other.revert
                && migrated == other.migrated
                && ancestry.length() == other.ancestry.length()
                && Objects.equals(ancestry.missing(), other.ancestry.missing());
    }

    public Generation asCopy(String newOwner, String newCopy) {
        return new Generation(rolloutId, fileName, revert, migrated, ancestry, newOwner, newCopy);
    }
}
