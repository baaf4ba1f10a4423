package dev.turnlog.rules.table;

import dev.turnlog.model.Usage;
import dev.turnlog.rules.rollout.Fact;

/** What some model requests cost. Input includes its cached and cache-write parts, and output includes reasoning. */
public record Tokens(long requests, long input, long cachedInput, long cacheWrite, long output, long reasoning) {
    public static final Tokens NONE = new Tokens(0, 0, 0, 0, 0, 0);

    static Tokens ofRequest(Usage usage, Fact.TokenDetails details) {
        return new Tokens(
                1,
                usage.inputTokens(),
                usage.cachedInputTokens(),
                details.cacheWrite(),
                usage.outputTokens(),
                details.reasoning());
    }

    public Tokens plus(Tokens more) {
        return new Tokens(
                requests + more.requests,
                input + more.input,
                cachedInput + more.cachedInput,
                cacheWrite + more.cacheWrite,
                output + more.output,
                reasoning + more.reasoning);
    }

    Tokens negated() {
        return new Tokens(-requests, -input, -cachedInput, -cacheWrite, -output, -reasoning);
    }
}
