package dev.turnlog.rules.turn;

import dev.turnlog.model.ThreadStatus;
import dev.turnlog.rules.table.FactState;
import dev.turnlog.support.Inlined;
import org.jspecify.annotations.Nullable;

/**
 * All that the {@link Assembler} remembers between two lines. Its size does not grow with the thread or the turn.
 *
 * <p>Each group is changed only by its own methods or by the one class that its comment names as its owner.
 * {@code ArchitectureTest} checks that.
 */
public final class Assembly {
    @Inlined
    public final Description description = new Description();

    @Inlined
    public final Inheritance inheritance = new Inheritance();

    @Inlined
    public final Outcome outcome = new Outcome();

    @Inlined
    public final TimelineState timeline = new TimelineState();

    @Inlined
    public final TurnState turns = new TurnState();

    @Inlined
    final AnswerState answers = new AnswerState();

    @Inlined
    final OutputState outputs = new OutputState();

    @Inlined
    final InputState inputs = new InputState();

    @Inlined
    final RemarkState remarks = new RemarkState();

    @Inlined
    final Dialect dialect = new Dialect();

    public Meter meter = new Meter();

    public FactState facts = new FactState();

    /** The title that the rollout gives, for a thread that has been given no name. */
    public @Nullable String title() {
        return timeline.firstPrompt != null ? timeline.firstPrompt : description.agentName;
    }

    public boolean isRunning() {
        return outcome.status == ThreadStatus.RUNNING && turns.isOpen();
    }

    /** The position of the assistant message that later lines may add to, or -1 if there is none. */
    public long openPosition() {
        return answers.draft == null ? -1 : answers.draft.position;
    }
}
