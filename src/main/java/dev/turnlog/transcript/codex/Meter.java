package dev.turnlog.transcript.codex;

import dev.turnlog.model.Usage;
import dev.turnlog.transcript.Latest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts each model request once. Codex writes a count or a record again at times, also after a newer one. A count has no
 * id, so it is known by its running total.
 */
final class Meter {

    /** How many of the latest totals, and of the latest records, are recognized when they come again. */
    private static final int REMEMBERED = 32;

    Usage total = Usage.NONE;
    long lastRecord;
    boolean turnHasRecords;

    /** The differences between the latest totals. Unlike the totals, they get no longer as the thread goes on. */
    List<Long> steps = new ArrayList<>();

    List<Long> earlierRecords = new ArrayList<>();

    /** The total in the last record. The count that repeats it may be written as late as the next turn. */
    Usage recordedTotal = Usage.NONE;

    boolean turnHasCounts;
    boolean turnHasOutput;

    /** The total before the last count, if that was taken for a restart and may yet prove to be a repeat. */
    @Nullable
    Usage beforeRestart;

    void beginTurn() {
        turnHasRecords = false;
        turnHasCounts = false;
        turnHasOutput = false;
        beforeRestart = null;
    }

    /** The tokens that an event reports for the first time, if any. */
    @Nullable
    Usage read(Event event) {
        if (event instanceof Event.UsageRecord request) {
            return record(request);
        } else if (event instanceof Event.TokenCount count) {
            return count(count);
        } else if (event instanceof Event.Output || event instanceof Event.ToolCall) {
            turnHasOutput = true;
        } else if (event instanceof Event.UserEvent) {
            // The message that got the restart's tokens is closed, so they can no longer be taken back.
            beforeRestart = null;
        }
        return null;
    }

    private @Nullable Usage record(Event.UsageRecord request) {
        if (request.fingerprint() == lastRecord || earlierRecords.contains(request.fingerprint())) {
            return null;
        }
        Latest.add(earlierRecords, lastRecord, REMEMBERED);
        lastRecord = request.fingerprint();
        recordedTotal = request.total();
        turnHasRecords = true;
        return request.usage();
    }

    private @Nullable Usage count(Event.TokenCount count) {
        Usage last = count.last();
        if (count.total().equals(total)) {
            return null;
        }
        boolean repeat = wasSeen(count.total()) && !follows(count, total);
        if (repeat && !canBeRestart(count)) {
            return null;
        }
        Usage before = total;
        boolean noRestart = beforeRestart != null && follows(count, beforeRestart);
        beforeRestart = repeat ? before : null;
        Latest.add(steps, count.total().totalTokens() - before.totalTokens(), REMEMBERED);
        total = count.total();
        turnHasCounts = true;
        if (turnHasRecords || total.equals(recordedTotal)) {
            return null;
        } else if (last != null) {
            // The old total went on, so what looked like a restart was a repeat, and its tokens are taken back.
            return noRestart ? less(last, before) : last;
        }
        // Some versions start from zero again when a thread is resumed.
        return total.totalTokens() < before.totalTokens() ? total : less(total, before);
    }

    private boolean wasSeen(Usage wanted) {
        long earlier = total.totalTokens();
        for (int i = steps.size() - 1; i >= 0; i--) {
            earlier -= steps.get(i);
            if (earlier == wanted.totalTokens()) {
                return true;
            }
        }
        return false;
    }

    private static boolean follows(Event.TokenCount count, Usage earlier) {
        return count.last() != null && earlier.plus(count.last()).equals(count.total());
    }

    /**
     * Whether a total that was seen before can be the first request after a resume, which cost exactly what the thread's
     * first did. Such a count is the first of its turn, and the model has answered. Versions that write records are
     * counted by those.
     */
    private boolean canBeRestart(Event.TokenCount count) {
        return follows(count, Usage.NONE) && turnHasOutput && !turnHasCounts && lastRecord == 0;
    }

    static Usage less(Usage usage, Usage part) {
        return new Usage(
                usage.inputTokens() - part.inputTokens(),
                usage.cachedInputTokens() - part.cachedInputTokens(),
                usage.outputTokens() - part.outputTokens());
    }
}
