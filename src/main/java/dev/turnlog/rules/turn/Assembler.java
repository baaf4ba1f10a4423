package dev.turnlog.rules.turn;

import dev.turnlog.model.NoteKind;
import dev.turnlog.model.Usage;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.Markers;
import dev.turnlog.rules.rollout.ParsedLine;
import dev.turnlog.rules.table.FactStore;
import dev.turnlog.rules.table.Recorder;
import java.util.List;

/** Applies a thread's lines, in file order, to its native messages. The result depends on the lines alone. */
public final class Assembler {
    private final String threadId;
    private final Assembly state;
    private final Timeline timeline;
    private final Turns turns;
    private final Answers answers;
    private final Inputs inputs;
    private final RemarkNotes remarks;
    private final Recorder facts;

    public Assembler(String threadId, Assembly state, NativeStore store, FactStore factStore, ReplyPattern replies) {
        this.threadId = threadId;
        this.state = state;
        this.facts = new Recorder(state.facts, factStore);
        this.timeline = new Timeline(threadId, state, store, facts);
        this.answers = new Answers(state, store, timeline);
        this.turns = new Turns(state, store, timeline, answers);
        this.inputs = new Inputs(state, store, timeline, turns, answers, replies);
        this.remarks = new RemarkNotes(state, store, timeline);
    }

    /** Whether a line can be the first that a fork wrote itself, after the lines that it copied. */
    public static boolean canEndCopy(Event event, boolean sawTurnEvents) {
        return event instanceof Event.TurnStarted
                || (!sawTurnEvents && (event instanceof Event.UserEvent || event instanceof Event.TokenCount));
    }

    public void apply(ParsedLine.Line line, LineOrigin stated) {
        Event event = line.event();
        if (event instanceof Event.Header header) {
            identify(header, line);
            return;
        }
        LineOrigin origin = state.inheritance.originOf(
                line,
                stated,
                state.dialect.sawTurnEvents,
                new Birth(threadId, state.description.createdAt),
                state.description.forkedFrom != null);
        if (event instanceof Event.Settings settings) {
            state.description.configure(settings.config());
        }
        facts.at(line, state.description.config, origin == LineOrigin.OWN, origin == LineOrigin.INHERITED);
        if (state.turns.turn != null) {
            facts.turns.adopt(state.turns.turn.key, state.turns.turn.explicit, state.turns.turn.open);
        }
        if (state.dialect.isFirstEvent(line)) {
            inputs.firstEvent(event);
        }
        if (event instanceof Event.TurnStarted) {
            state.dialect.turnEventSeen();
        }
        timeline.at(line.timestamp());
        Usage spent = state.meter.read(event);
        if (spent != null) {
            facts.usage.spent(spent, state.description.createdAt);
        }
        if (origin == LineOrigin.CONTEXT) {
            return;
        }
        state.description.lineWrittenAt(line.timestamp());
        if (spent == null) {
            dispatch(event, line.bare());
            if (origin == LineOrigin.INHERITED) {
                state.inheritance.inheritedUpTo(state.timeline.nextPosition);
            }
        } else if (origin != LineOrigin.INHERITED) {
            answers.share(spent);
            if (origin == LineOrigin.OWN) {
                state.meter.book(line.timestamp(), state.description.config.model(), spent);
            }
        }
        facts.finishLine();
    }

    /** A fork's file also holds its parent's header, which says nothing about the fork. */
    private void identify(Event.Header header, ParsedLine.Line line) {
        if (header.threadId().equals(threadId)) {
            state.description.read(header);
            state.inheritance.read(header);
            facts.identify(line);
        } else {
            state.inheritance.otherHeaderSeen();
        }
    }

    private void dispatch(Event event, boolean bare) {
        if (event instanceof Event.Output output) {
            output(output);
        } else if (event instanceof Event.ToolCall call) {
            answers.call(call, turns.forOutput(null));
        } else if (event instanceof Event.ToolResult result) {
            answers.result(result);
            remarks.answered(result);
        } else if (event instanceof Event.InnerCall call) {
            answers.innerCall(call);
        } else if (event instanceof Event.UserEvent input) {
            inputs.event(input);
        } else if (event instanceof Event.UserItem item) {
            inputs.item(item, bare);
        } else if (event instanceof Event.Reply || event instanceof Event.Aside) {
            inputs.unsent(event);
        } else if (event instanceof Event.Remark remark) {
            remarks.apply(remark);
        } else if (event instanceof Event.Compacted compacted) {
            compacted(compacted.summary());
        } else {
            turns.apply(event);
        }
    }

    private void output(Event.Output output) {
        boolean announcement = state.answers.justCompacted && Markers.announcesCompaction(output.fragments());
        if (announcement) {
            return;
        }
        for (String fragment : answers.withoutRepeats(output)) {
            boolean twinless = output.channel() == Event.Channel.ITEM;
            if (twinless && !output.reasoning() && state.dialect.sawTurnEvents && !state.turns.isOpen()) {
                timeline.note(NoteKind.INJECTED, fragment, List.of());
            } else if (output.reasoning()) {
                answers.reasoning(fragment, turns.forOutput(output.turnId()));
            } else if (Markers.marksImport(fragment)) {
                // Codex's reader counts a turn that holds only the marker, and so must a rollback.
                turns.forOutput(output.turnId());
                timeline.extraNote(NoteKind.INJECTED, fragment, List.of());
            } else {
                answers.text(fragment, twinless, turns.forOutput(output.turnId()));
            }
        }
    }

    private void compacted(String summary) {
        answers.compacted(summary);
        turns.forOutput(null);
        timeline.note(NoteKind.COMPACTION, summary, List.of());
    }
}
