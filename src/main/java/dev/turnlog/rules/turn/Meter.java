package dev.turnlog.rules.turn;

import dev.turnlog.model.Spending;
import dev.turnlog.model.Usage;
import dev.turnlog.rules.rollout.Event;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts each model request once. */
public final class Meter {
    private static final int DAY_CHARS = "2026-01-02".length();

    /** What the thread spent in its current file. */
    public List<Spending> spending = new ArrayList<>();

    Usage total = Usage.NONE;
    long lastRecord;
    boolean turnHasRecords;

    void beginTurn() {
        turnHasRecords = false;
    }

    /** The tokens that an event reports for the first time, if any. */
    @Nullable
    Usage read(Event event) {
        if (event instanceof Event.UsageRecord request && request.fingerprint() != lastRecord) {
            lastRecord = request.fingerprint();
            turnHasRecords = true;
            return request.usage();
        }
        if (!(event instanceof Event.TokenCount count) || count.total().equals(total)) {
            return null;
        }
        Usage before = total;
        total = count.total();
        if (turnHasRecords) {
            return null;
        }
        return count.last() != null ? count.last() : since(before);
    }

    private Usage since(Usage before) {
        // Some versions start from zero again when a thread is resumed.
        return total.totalTokens() < before.totalTokens()
                ? total
                : new Usage(
                        total.inputTokens() - before.inputTokens(),
                        total.cachedInputTokens() - before.cachedInputTokens(),
                        total.outputTokens() - before.outputTokens());
    }

    void book(@Nullable String timestamp, @Nullable String model, Usage usage) {
        String day = timestamp == null || timestamp.length() < DAY_CHARS ? null : timestamp.substring(0, DAY_CHARS);
        new Spending(day, model, usage).addTo(spending);
    }
}
