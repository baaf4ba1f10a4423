package dev.turnlog.records;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What shippers are told of an erasure. They may not read the erasures topic, so this is a header in the files topic, on a
 * receipt that the first release can decode and has no use for.
 */
public enum ErasureNotice {
    /** Send nothing of this thread. */
    ERASED,
    /** The thread was erased by age. Its receipts still hold, so only new bytes are sent. */
    EXPIRED,
    /** Send all of this thread again. */
    RETURNED,
    /** The key is that of a dead letter which an operator has dropped. The receipt's version is the letter's length. */
    DROPPED;

    private static final String SUFFIX = "/erasure";

    /** The key of a thread's notice, or of a dead letter's. */
    public static String key(String subject) {
        return subject + SUFFIX;
    }

    public static boolean isKey(String key) {
        return key.endsWith(SUFFIX);
    }

    public static String subjectOf(String key) {
        return key.substring(0, key.length() - SUFFIX.length());
    }

    public Label label() {
        return new Label(Label.ERASURE, name().toLowerCase(Locale.ROOT));
    }

    /** It is empty for a notice that only a newer turnlog knows. */
    public static Optional<ErasureNotice> of(String label) {
        return Stream.of(values())
                .filter(notice -> notice.label().value().equals(label))
                .findFirst();
    }
}
