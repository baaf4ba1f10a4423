package dev.turnlog.rules.table;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Usage;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.Fact;
import dev.turnlog.support.Times;
import org.jspecify.annotations.Nullable;

/** Books each model request to its turn and to its quarter of an hour. Which requests count is decided elsewhere. */
public final class UsageRecorder {
    private final Recorder recorder;
    private final FactState state;

    UsageRecorder(Recorder recorder) {
        this.recorder = recorder;
        this.state = recorder.state;
    }

    /** Takes the tokens that the current line reports for the first time. They are booked only if they are the file's own. */
    public void spent(Usage spent, @Nullable String threadCreatedAt) {
        LineFacts line = recorder.line();
        if (!(line.line.fact() instanceof Fact.Request request)) {
            return;
        }
        Event.TokenCount count = line.line.event() instanceof Event.TokenCount event ? event : null;
        Fact.TokenDetails details = request.last();
        if (count != null && count.last() == null) {
            // The count has only the running total, which starts from zero again at times.
            Fact.TokenDetails before = spent.equals(count.total()) ? Fact.TokenDetails.NONE : state.total;
            details = new Fact.TokenDetails(
                    Math.max(0, request.total().reasoning() - before.reasoning()),
                    Math.max(0, request.total().cacheWrite() - before.cacheWrite()));
        }
        state.total = request.total();
        if (!line.own) {
            return;
        }
        Usage usage = count != null && count.last() != null ? count.last() : spent;
        Long time = line.time() != null ? line.time() : Times.tableMillis(threadCreatedAt);
        var period = Period.of(
                requireNonNullElse(time, 0L),
                request.model() != null ? request.model() : line.config.model(),
                state.tier,
                usage.inputTokens());
        String turnKey = recorder.turns.spender();
        if (!usage.equals(spent)) {
            // The request before this one has proved to be a repeat, and the difference takes it back.
            FactState.Booking repeat =
                    requireNonNullElse(state.lastBooking, new FactState.Booking(period, Fact.TokenDetails.NONE));
            var taken = new Usage(
                    usage.inputTokens() - spent.inputTokens(),
                    usage.cachedInputTokens() - spent.cachedInputTokens(),
                    usage.outputTokens() - spent.outputTokens());
            book(
                    turnKey,
                    repeat.period(),
                    Tokens.ofRequest(taken, repeat.details()).negated());
        }
        book(turnKey, period, Tokens.ofRequest(usage, details));
        state.lastBooking = new FactState.Booking(period, details);
    }

    private void book(String turnKey, Period period, Tokens tokens) {
        recorder.store.spend(turnKey, tokens);
        recorder.store.spend(period, tokens);
    }
}
