package dev.turnlog.rules.table;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** What a row of the usage table sums over: one quarter of an hour, and all that decides a token's price. */
public record Period(long start, String model, String tier, boolean longContext) {
    public static final long MILLIS = 15 * 60 * 1000;
    private static final long LONG_CONTEXT_TOKENS = 272_000;

    static Period of(long time, @Nullable String model, String tier, long inputTokens) {
        return new Period(
                Math.floorDiv(time, MILLIS) * MILLIS,
                requireNonNullElse(model, "unknown"),
                tier,
                inputTokens > LONG_CONTEXT_TOKENS);
    }
}
