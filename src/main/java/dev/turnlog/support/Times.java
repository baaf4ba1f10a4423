package dev.turnlog.support;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/** Parses and compares timestamps, which are always stored as the text that their source wrote. */
public final class Times {
    private static final long YEAR_1 = -62_135_596_800_000L;
    private static final long YEAR_10000 = 253_402_300_800_000L;

    private Times() {}

    /** The instant, or null for a missing or malformed timestamp. */
    public static @Nullable Instant parse(@Nullable String timestamp) {
        try {
            return timestamp == null ? null : OffsetDateTime.parse(timestamp).toInstant();
        } catch (DateTimeException e) {
            return null;
        }
    }

    public static @Nullable Long millis(@Nullable String timestamp) {
        Instant instant = parse(timestamp);
        // Years that would overflow the arithmetic on milliseconds count as unknown.
        return instant == null || Math.abs(instant.getEpochSecond()) > 1L << 40 ? null : instant.toEpochMilli();
    }

    /** Orders timestamps oldest first, with missing or malformed ones before all others. */
    public static int compare(@Nullable String a, @Nullable String b) {
        return requireNonNullElse(parse(a), Instant.MIN).compareTo(requireNonNullElse(parse(b), Instant.MIN));
    }

    /** The time in milliseconds, or null unless it is one that SQL can hold, in the years 1 to 9999. */
    public static @Nullable Long tableMillis(@Nullable String timestamp) {
        return tableMillis(millis(timestamp));
    }

    public static @Nullable Long tableMillis(@Nullable Long millis) {
        return millis != null && millis >= YEAR_1 && millis < YEAR_10000 ? millis : null;
    }

    public static @Nullable Instant instant(@Nullable Long millis) {
        return millis == null ? null : Instant.ofEpochMilli(millis);
    }
}
