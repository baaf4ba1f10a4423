package dev.turnlog.rules.turn;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.NoteKind;
import dev.turnlog.model.Usage;
import dev.turnlog.records.ContentStore;
import dev.turnlog.records.Gist;
import dev.turnlog.records.Message;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Page;
import dev.turnlog.records.Part;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.Markers;
import dev.turnlog.rules.table.Recorder;
import dev.turnlog.rules.turn.AnswerState.Draft;
import dev.turnlog.rules.turn.AnswerState.LastText;
import dev.turnlog.rules.turn.OpenCalls.OpenCall;
import dev.turnlog.rules.turn.TurnState.Turn;
import java.util.ArrayList;
import java.util.List;

/** Joins text, reasoning, calls and results into one assistant message, until something closes it. */
final class Answers {
    private final Assembly state;
    private final AnswerState own;
    private final NativeStore store;
    private final Timeline timeline;
    private final Outputs outputs;
    private final Recorder facts;

    Answers(Assembly state, NativeStore store, Timeline timeline) {
        this.state = state;
        this.own = state.answers;
        this.store = store;
        this.timeline = timeline;
        this.facts = timeline.facts;
        this.outputs = new Outputs(state, store);
    }

    /**
     * Returns the fragments that are new. Codex stores most of them twice, as an event and as an item, and these two
     * copies are called twins. A proposed plan is only in the item, so that takes the place of its event.
     */
    List<String> withoutRepeats(Event.Output output) {
        List<String> fragments = output.fragments();
        if (!output.reasoning() && output.channel() == Event.Channel.EVENT) {
            state.dialect.textEventSeen();
        }
        if (fragments.size() > 1 && own.twins.take(output, Gist.hashOf(String.join("", fragments)))) {
            return List.of();
        }
        var fresh = new ArrayList<String>();
        for (String fragment : fragments) {
            long hash = Gist.hashOf(Markers.asShown(fragment));
            if (!own.twins.take(output, hash)) {
                own.twins.expect(output, hash);
                fresh.add(fragment);
            } else if (!output.reasoning()) {
                twinArrived(fragment, hash);
            }
        }
        return fresh;
    }

    private void twinArrived(String fragment, long hash) {
        Draft draft = own.draft;
        LastText last = draft == null ? null : draft.lastText;
        if (draft == null || last == null || last.hash() != hash) {
            return;
        }
        draft.lastText = null;
        if (!last.twinless() && Markers.proposesPlan(fragment)) {
            Message.Builder message = edit(draft);
            removeText(message, last);
            addText(message, draft, fragment);
            draft.gist = last.gistBefore().plus(fragment);
            show(message, draft);
        }
    }

    void text(String fragment, boolean twinless, Turn turn) {
        Draft draft = open(turn);
        Message.Builder message = edit(draft);
        addText(message, draft, fragment);
        Gist before = draft.gist;
        // Text that no event showed may be a compaction's summary. A plan never has such an event, so it is exempt.
        boolean unshown = twinless && !Markers.proposesPlan(fragment);
        draft.lastText = new LastText(Gist.hashOf(Markers.asShown(fragment)), fragment.length(), unshown, before);
        draft.gist = before.plus(fragment);
        draft.viewedImages = 0;
        addSubstance(message, draft, turn, before.length() == 0);
        if (!turn.explicit && !(twinless && state.dialect.sawTextEvents)) {
            state.outcome.answered(store.text(fragment));
        }
    }

    private void addText(Message.Builder message, Draft draft, String fragment) {
        Message before = message.build();
        message.addText(fragment, pagesOf(draft));
        facts.textAdded(before, fragment, message.build());
        facts.turns.answer(fragment);
    }

    private void removeText(Message.Builder message, LastText last) {
        message.removeText(last.length());
        facts.textRemoved(message.build());
    }

    void reasoning(String fragment, Turn turn) {
        Draft draft = open(turn);
        Message.Builder message = edit(draft);
        message.add(new Part.Reasoning(store.text(fragment)), pagesOf(draft));
        store.amend(message.build());
    }

    void call(Event.ToolCall call, Turn turn) {
        Draft draft = open(turn);
        turn.calls++;
        String callId = call.callId() != null ? call.callId() : "call:" + turn.key + ":" + turn.calls;
        Message.Builder message = edit(draft);
        message.add(
                new Part.Tool(callId, call.name(), store.text(call.input()), store.optionalText(call.output()), null),
                pagesOf(draft));
        timeline.images(call.pictures(), callId).forEach(image -> message.add(image, pagesOf(draft)));
        addSubstance(message, draft, turn, false);
        facts.calls.call(call, callId, message.id);
        draft.viewedImages += call.viewsImage() ? 1 : 0;
        if (call.isScript()) {
            draft.scriptCallId = callId;
        }
        if (call.output() == null) {
            own.calls.open(new OpenCall(callId, draft.position, call.isScript()), store);
        }
    }

    void innerCall(Event.InnerCall call) {
        Draft draft = own.draft;
        if (draft == null || draft.scriptCallId == null) {
            // A script's command can outlast its turn.
            timeline.note(
                    NoteKind.STRAY_RESULT,
                    call.name() + " " + call.input() + "\n" + call.output(),
                    timeline.images(call.pictures(), null));
            return;
        }
        Message.Builder message = edit(draft);
        message.add(
                new Part.Tool(
                        call.callId(),
                        call.name(),
                        store.text(call.input()),
                        store.text(call.output()),
                        draft.scriptCallId),
                pagesOf(draft));
        timeline.images(call.pictures(), call.callId()).forEach(image -> message.add(image, pagesOf(draft)));
        facts.calls.innerCall(call, draft.scriptCallId, message.id);
        draft.lastText = null;
        store.amend(message.build());
    }

    void result(Event.ToolResult result) {
        OpenCall call = own.calls.close(result.callId(), store);
        Message caller =
                call == null ? outputs.further(result.callId(), result.output()) : store.message(call.position());
        if (caller == null) {
            timeline.note(NoteKind.STRAY_RESULT, result.output(), timeline.images(result.pictures(), null));
            return;
        }
        facts.calls.result(result, caller.id(), call != null);
        Message.Builder message = caller.edit();
        if (call != null) {
            message.body = outputs.first(call, message.body, result.output());
        } else {
            timeline.skipNote();
        }
        timeline.images(result.pictures(), result.callId())
                .forEach(image -> message.add(image, outputs.pagesOf(caller.position())));
        store.amend(message.build());
        // A joined output changes a part in place, so the last part is still the last.
        boolean appended = call != null || !result.pictures().isEmpty();
        if (appended && own.draft != null && own.draft.position == caller.position()) {
            own.draft.lastText = null;
            own.draft.viewedImages = result.pictures().isEmpty() ? own.draft.viewedImages : 0;
        }
    }

    /**
     * Codex 0.98 hands an image that the model asked to see back as if the user had sent it. This returns whether such
     * an image is due, and counts it as delivered.
     */
    boolean takeViewedImage() {
        if (own.draft == null || own.draft.viewedImages == 0) {
            return false;
        }
        own.draft.viewedImages--;
        return true;
    }

    /** Gives the open message its share of the usage, or keeps it for the turn's next message. */
    void share(Usage spent) {
        if (own.draft != null) {
            Message.Builder message = edit(own.draft);
            message.usage = requireNonNullElse(message.usage, Usage.NONE).plus(spent);
            store.amend(message.build());
        } else if (state.turns.turn != null) {
            state.turns.turn.unshared = state.turns.turn.unshared.plus(spent);
        }
    }

    void beginTurn() {
        own.twins = new Twins();
    }

    /**
     * Codex stores a compaction's summary as if the assistant had said it, just before the compaction. So the last text is
     * taken back if the summary ends in it, or if no event showed it to the user.
     */
    void compacted(String summary) {
        own.justCompacted = true;
        Draft draft = own.draft;
        LastText last = draft == null ? null : draft.lastText;
        if (draft == null || last == null) {
            return;
        }
        String end = summary.substring(Math.max(0, summary.length() - last.length()));
        boolean quoted = !end.isEmpty() && Gist.hashOf(Markers.asShown(end)) == last.hash();
        // When the model's provider compacts, there is no summary. So in a file that has no text events at all, the
        // text before such a compaction is a real answer.
        if (!quoted
                && !(last.twinless()
                        && (state.dialect.sawTextEvents || (state.dialect.sawEvents && !summary.isEmpty())))) {
            return;
        }
        Message.Builder message = edit(draft);
        removeText(message, last);
        draft.gist = last.gistBefore();
        draft.lastText = null;
        if (--draft.substance > 0) {
            show(message, draft);
            return;
        }
        timeline.dismiss(message.id);
        facts.turns.messageRemoved(message.turnId, draft.position);
        requireNonNull(state.turns.turn).answers--;
        store.put(message.build(), null);
    }

    void close(MessageStatus status) {
        Draft draft = own.draft;
        if (draft == null) {
            return;
        }
        Message.Builder message = edit(draft);
        message.status = status;
        Message closed = message.build();
        own.draft = null;
        if (draft.substance > 0) {
            store.put(closed, Outline.of(closed, 0, draft.gist, false));
        } else if (closed.body().equals(Page.EMPTY)) {
            timeline.remove(draft.position);
        } else {
            timeline.noteAt(draft.position, NoteKind.REASONING, closed.timestamp(), closed.body());
        }
    }

    private Draft open(Turn turn) {
        state.inputs.clear();
        own.justCompacted = false;
        facts.turns.output();
        Draft draft = own.draft;
        if (draft == null) {
            Message.Builder message = timeline.start(Message.ASSISTANT);
            message.status = turn.explicit && turn.open ? MessageStatus.RUNNING : MessageStatus.COMPLETED;
            message.usage = turn.unshared;
            turn.unshared = Usage.NONE;
            Message empty = message.build();
            store.put(empty, null);
            draft = new Draft();
            draft.position = empty.position();
            own.draft = draft;
        }
        draft.lastText = null;
        return draft;
    }

    private void addSubstance(Message.Builder message, Draft draft, Turn turn, boolean firstText) {
        if (draft.substance++ == 0) {
            message.id = timeline.admit(timeline.nativeTurnKey(turn.key), ++turn.answers, draft.position);
            message.nativeTurnKey = message.id;
            show(message, draft);
        } else if (firstText) {
            show(message, draft);
        } else {
            store.amend(message.build());
        }
    }

    /** Stores the message with a new outline. That makes the merge run again, so callers do it only when they must. */
    private void show(Message.Builder builder, Draft draft) {
        Message message = builder.build();
        store.put(message, Outline.of(message, 0, draft.gist, true));
    }

    private ContentStore pagesOf(Draft draft) {
        return outputs.pagesOf(draft.position);
    }

    private Message.Builder edit(Draft draft) {
        return requireNonNull(store.message(draft.position)).edit();
    }
}
