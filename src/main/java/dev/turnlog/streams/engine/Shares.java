package dev.turnlog.streams.engine;

import dev.turnlog.rules.table.Period;
import dev.turnlog.rules.table.Tokens;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What each generation of a thread itself spent on one turn, or in one period. A revert leaves spent tokens in the file before
 * it, so a row sums over several.
 *
 * @param period null for a turn
 */
record Shares(@Nullable Period period, Map<String, Tokens> byGeneration) {
    static Shares of(@Nullable Shares stored, @Nullable Period period) {
        return stored != null ? stored : new Shares(period, new TreeMap<>());
    }

    Tokens sum(Predicate<String> counts) {
        return byGeneration.entrySet().stream()
                .filter(share -> counts.test(share.getKey()))
                .map(Map.Entry::getValue)
                .reduce(Tokens.NONE, Tokens::plus);
    }
}
