package dev.turnlog.rules.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Config;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Message;
import dev.turnlog.rules.rollout.Fact;
import dev.turnlog.rules.rollout.ParsedLine;
import org.jspecify.annotations.Nullable;

/** Keeps the facts of one file for the tables. The rules of the turns tell it of each line, and then of what they made of it. */
public final class Recorder {
    public final TurnRecorder turns;
    public final CallRecorder calls;
    public final UsageRecorder usage;

    final FactState state;
    final FactStore store;
    private @Nullable LineFacts line;

    public Recorder(FactState state, FactStore store) {
        this.state = state;
        this.store = store;
        this.turns = new TurnRecorder(this);
        this.calls = new CallRecorder(this);
        this.usage = new UsageRecorder(this);
    }

    /** Takes a header of the thread. A reverted thread has several, and the first counts. */
    public void identify(ParsedLine.Line header) {
        if (state.origin == null && header.fact() instanceof Fact.Origin origin) {
            state.origin = origin;
        }
    }

    /**
     * Moves to a line.
     *
     * @param config the settings, with this line's
     * @param own whether the file that is being read accounts for this line's tokens
     * @param inherited whether it is from the thread that this one was forked from
     */
    public void at(ParsedLine.Line next, Config config, boolean own, boolean inherited) {
        line = new LineFacts(next, config, own, inherited);
        if (next.fact() instanceof Fact.Tuning tuning) {
            state.effort = tuning.effort();
            state.tier = requireNonNullElse(tuning.tier(), state.tier);
        }
    }

    /** Takes what the line says besides its event, once the rules have applied that. */
    public void finishLine() {
        Fact fact = line().line.fact();
        if (fact instanceof Fact.CallEnd end) {
            calls.end(end);
        } else if (fact instanceof Fact.Tuning) {
            turns.tune();
        } else if (fact instanceof Fact.Request request && request.rateLimitPercent() != null) {
            turns.rateLimit(request.rateLimitPercent());
        }
    }

    LineFacts line() {
        return requireNonNull(line);
    }

    /** Keeps the ends of a message's text if the message no longer holds it. It is given before and after a fragment was added. */
    public void textAdded(Message before, String fragment, Message after) {
        if (after.text() == null && !fragment.isEmpty()) {
            LongText held = before.text() == null ? store.longText(after.position()) : null;
            store.put(
                    after.position(),
                    LongText.of(
                            held != null
                                    ? held.text()
                                    : Excerpt.of(requireNonNullElse(before.text(), ""), Excerpt.MESSAGE_CHARS),
                            fragment));
        }
    }

    /** The same for a message that has its whole text from the start. */
    public void textGiven(Message message, String text) {
        if (message.text() == null) {
            store.put(message.position(), LongText.of(text));
        }
    }

    /** The message's last fragment has been taken back. */
    public void textRemoved(Message message) {
        LongText held = message.text() == null ? store.longText(message.position()) : null;
        if (held != null) {
            store.put(message.position(), new LongText(held.before(), Excerpt.EMPTY));
        }
        turns.takeBackAnswer();
    }
}
