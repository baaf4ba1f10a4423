package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.history.Timeline;
import dev.turnlog.model.NoteKind;
import dev.turnlog.records.Gist;
import dev.turnlog.records.Message;
import dev.turnlog.transcript.Latest;
import dev.turnlog.transcript.codex.Event.Channel;
import dev.turnlog.transcript.codex.RemarkNotes.RemarkState.LastDelivery;
import dev.turnlog.transcript.codex.RemarkNotes.RemarkState.NotedGoal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one note of each remark, however often Codex writes it. A remark never begins a turn or splits a message. */
record RemarkNotes(RemarkState own, Timeline timeline) {
    private static final int BACKGROUND_CALLS = 64;

    void apply(Event.Remark remark) {
        if (remark instanceof Event.Goal goal) {
            goal(goal);
        } else if (remark instanceof Event.Delivery delivery) {
            delivery(delivery);
        } else if (remark instanceof Event.Speech speech) {
            long position = timeline.extraNote(NoteKind.INJECTED, speech.role() + ": " + speech.text(), List.of());
            if (speech.role().equals(Message.USER)) {
                timeline.offerRequest(speech::text, position, false);
            }
        } else if (remark instanceof Event.Notice notice) {
            timeline.extraNote(NoteKind.INJECTED, notice.text(), List.of());
        } else if (remark instanceof Event.CommandEnded ended
                && own.background.remove(Long.valueOf(Gist.hashOf(ended.callId())))) {
            // Any other command's text is its call's output, whichever of the two lines comes first.
            timeline.extraNote(
                    NoteKind.STRAY_RESULT, "exec_command " + ended.command() + "\n" + ended.output(), List.of());
        }
    }

    void answered(Event.ToolResult result) {
        if (Markers.leavesCommandRunning(result.output())) {
            Latest.add(own.background, Gist.hashOf(result.callId()), BACKGROUND_CALLS);
        }
    }

    private void goal(Event.Goal goal) {
        long hash = Gist.hashOf(goal.objective());
        boolean item = goal.channel() == Channel.ITEM;
        if (own.goal == null || own.goal.hash() != hash || !timeline.hasNote(own.goal.position())) {
            long position = item
                    ? timeline.note(NoteKind.INJECTED, goal.objective(), List.of())
                    : timeline.extraNote(NoteKind.INJECTED, goal.objective(), List.of());
            own.goal = new NotedGoal(hash, position);
            timeline.offerRequest(goal::objective, position, false);
        } else if (item) {
            timeline.skipNote();
            // The goal was noted when it was set, and now it starts a turn.
            timeline.offerRequest(goal::objective, own.goal.position(), false);
        }
    }

    private void delivery(Event.Delivery delivery) {
        boolean item = delivery.channel() == Channel.ITEM;
        long idHash = Gist.hashOf(requireNonNullElse(delivery.id(), ""));
        long textHash = Gist.hashOf(delivery.text());
        LastDelivery last = own.lastDelivery;
        own.lastDelivery = null;
        boolean twin = false;
        if (last != null
                && last.item() != item
                && (last.textHash() == textHash || (idHash != 0 && last.idHash() == idHash))) {
            if (!item) {
                return;
            }
            // The item is the whole copy, so it takes the place of its event.
            timeline.remove(last.position());
            twin = true;
        }

        long position = item
                ? timeline.note(NoteKind.INJECTED, delivery.text(), delivery.pictures())
                : timeline.extraNote(NoteKind.INJECTED, delivery.text(), delivery.pictures());
        timeline.offerRequest(() -> Wrappers.ofTask(delivery), position, false);
        own.lastDelivery = twin ? null : new LastDelivery(idHash, textHash, item, position);
    }

    /** What is remembered between two lines. */
    static final class RemarkState {
        @Nullable
        NotedGoal goal;

        /** The last delivery, until its second copy has come. */
        @Nullable
        LastDelivery lastDelivery;

        /** Hashes of the ids of the latest calls that were answered while their command still ran. */
        List<Long> background = new ArrayList<>();

        record NotedGoal(long hash, long position) {}

        /** The copies have the same text, unless Codex left the media out of one. Then only their ids tell. */
        record LastDelivery(long idHash, long textHash, boolean item, long position) {}
    }
}
