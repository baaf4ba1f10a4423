package dev.turnlog.transcript.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.history.HistoryBuilder;
import dev.turnlog.history.Period;
import dev.turnlog.history.Tokens;
import dev.turnlog.records.Gist;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Latest;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Counts each response once. All its lines repeat its usage, and the output may grow from one to the next. */
record Responses(ClaudeState state, HistoryBuilder history) {
    static final String SYNTHETIC = "<synthetic>";

    /** The lines of several responses interleave only where sub-agents write to their session's file. */
    private static final int REMEMBERED = 12;

    /** The input tokens past which a model's requests cost more. Most have no such size. */
    private static final Map<String, Long> LONG_CONTEXT = Map.of("sonnet-4-5", 200_000L, "haiku-5-5", 100_000L);

    record Response(long idHash, Period period, Tokens tokens) {}

    static String tierOf(JsonNode usage) {
        String tier =
                usage.path("speed").asText().equals("fast") ? "fast" : ClaudeLine.wordIn(usage.path("service_tier"));
        return tier == null || tier.equals("standard") ? Period.DEFAULT_TIER : tier;
    }

    void count(ClaudeLine line) {
        JsonNode usage = line.message().path("usage");
        String model = Json.name(line.message(), "model");
        if (!usage.isObject() || SYNTHETIC.equals(model)) {
            return;
        }
        String id = Json.name(line.message(), "id");
        long hash = id == null ? 0 : Gist.hashOf(id);
        Tokens tokens = tokensIn(usage);
        Response known = state.responses.stream()
                .filter(each -> id != null && each.idHash() == hash)
                .findFirst()
                .orElse(null);
        if (known != null && tokens.output() > known.tokens().output()) {
            history.spend.add(known.period(), tokens.plus(known.tokens().negated()));
            state.responses.set(state.responses.indexOf(known), new Response(hash, known.period(), tokens));
        } else if (known == null && !history.rewinds.wasRead(id)) {
            boolean isLong = model != null
                    && LONG_CONTEXT.entrySet().stream()
                            .anyMatch(size -> model.replace('.', '-').contains(size.getKey())
                                    && tokens.input() > size.getValue());
            Period at = history.spend.period(model, isLong);
            var period = new Period(at.start(), at.model(), tierOf(usage), isLong);
            history.spend.add(period, tokens);
            Optional.ofNullable(id).ifPresent(given -> history.rewinds.read(given, null));
            Latest.add(state.responses, new Response(hash, period, tokens), REMEMBERED);
        }
    }

    /** Claude's own count of input leaves out what the cache has given or taken. */
    private static Tokens tokensIn(JsonNode usage) {
        ToLongFunction<String> count =
                path -> Math.max(0, Math.min(Integer.MAX_VALUE, usage.at(path).asLong()));
        long reads = count.applyAsLong("/cache_read_input_tokens");
        long writes = count.applyAsLong("/cache_creation_input_tokens");
        return new Tokens(
                1,
                count.applyAsLong("/input_tokens") + reads + writes,
                reads,
                writes,
                count.applyAsLong("/output_tokens"),
                count.applyAsLong("/output_tokens_details/thinking_tokens"),
                Math.min(writes, count.applyAsLong("/cache_creation/ephemeral_1h_input_tokens")));
    }
}
