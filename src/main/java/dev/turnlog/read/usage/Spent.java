package dev.turnlog.read.usage;

import dev.turnlog.model.Usage;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * Tokens, and what they are estimated to have cost.
 *
 * @param unpricedTokens the input and output tokens that have no price, and that {@code dollars} leaves out
 */
public record Spent(Usage usage, BigDecimal dollars, long unpricedTokens) {
    static final Spent NOTHING = new Spent(Usage.NONE, BigDecimal.ZERO, 0);

    Spent plus(Spent more) {
        return new Spent(usage.plus(more.usage), dollars.add(more.dollars), unpricedTokens + more.unpricedTokens);
    }

    /** The dollars to a millionth, or null if none of the tokens has a price. */
    public @Nullable BigDecimal estimate() {
        return unpricedTokens > 0 && unpricedTokens == usage.totalTokens()
                ? null
                : dollars.setScale(6, RoundingMode.HALF_UP);
    }
}
