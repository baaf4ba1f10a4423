package dev.turnlog.rules.turn;

import dev.turnlog.model.NoteKind;
import dev.turnlog.model.Source;
import dev.turnlog.records.Message;
import dev.turnlog.records.Note;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Page;
import dev.turnlog.records.Part;
import dev.turnlog.rules.rollout.Picture;
import dev.turnlog.rules.rollout.Requests;
import dev.turnlog.rules.table.Recorder;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives each message and note its position in the thread, and each message an id that no other has. */
final class Timeline {
    private static final int TITLE_CODE_POINTS = 80;

    final String threadId;
    final Recorder facts;
    private final Assembly state;
    private final TimelineState own;
    private final NativeStore store;
    private @Nullable String timestamp;

    Timeline(String threadId, Assembly state, NativeStore store, Recorder facts) {
        this.facts = facts;
        this.threadId = threadId;
        this.state = state;
        this.own = state.timeline;
        this.store = store;
    }

    void at(@Nullable String lineTimestamp) {
        timestamp = lineTimestamp;
    }

    /** Starts a message at the next position. It has no id until it is admitted. */
    Message.Builder start(String role) {
        var message = new Message.Builder(threadId, "", role, Source.NATIVE, own.nextPosition++);
        message.timestamp = timestamp;
        message.turnId = turnKey();
        return message;
    }

    /**
     * Counts a message and returns its id. That is the wanted id, with {@code :nth} after it unless {@code nth} is 1. If
     * another message has that id, a higher number is used.
     */
    String admit(String wanted, int nth, long position) {
        // Ids that many messages want get the position as their number, so that finding one stays quick.
        String id = nth == 1 ? wanted : wanted + ":" + nth;
        for (long n = nth + 1L; store.mark(NativeStore.Index.MESSAGE_ID, id) != null; n++) {
            id = wanted + ":" + (n <= nth + 100L ? n : position - own.extraNotes + n);
        }
        store.mark(NativeStore.Index.MESSAGE_ID, id, position);
        own.messageCount++;
        facts.turns.messageAdded();
        if (state.turns.turn != null && !state.turns.turn.explicit && state.turns.turn.open) {
            state.outcome.assumeCompleted();
        }
        return id;
    }

    void dismiss(String id) {
        store.mark(NativeStore.Index.MESSAGE_ID, id, null);
        own.messageCount--;
    }

    /** Offers the request in a user's message as the thread's title and the turn's prompt. */
    void offerPrompt(String text, long position) {
        facts.turns.request(() -> Requests.of(text), position, true);
        entitle(() -> Requests.of(text), position);
    }

    /** The same for what serves where there is no prompt: a goal, a task or speech. */
    void offerTitle(Supplier<String> request, long position) {
        facts.turns.request(request, position, false);
        entitle(request, position);
    }

    /** The first entry with a request gives the title. A request is looked for only while there is none. */
    private void entitle(Supplier<String> request, long position) {
        String text = own.firstPrompt == null ? request.get() : "";
        if (!text.isBlank()) {
            var start = new StringBuilder();
            text.strip().codePoints().limit(TITLE_CODE_POINTS).forEach(start::appendCodePoint);
            own.firstPrompt = start.toString();
            own.firstPromptPosition = position;
        }
    }

    long note(NoteKind kind, String text, List<Part.Image> images) {
        Page body = text.isEmpty() ? Page.EMPTY : Page.EMPTY.plus(new Part.Text(store.text(text)), store);
        for (Part.Image image : images) {
            body = body.plus(image, store);
        }
        long position = own.nextPosition++;
        noteAt(position, kind, timestamp, body);
        return position;
    }

    /** Adds a note that release 0.1.0 does not make. It is counted, so that it changes no id that has a position in it. */
    long extraNote(NoteKind kind, String text, List<Part.Image> images) {
        own.extraNotes++;
        return note(kind, text, images);
    }

    /** Passes over the position of a note that release 0.1.0 makes, so that the records after it stay as they are. */
    void skipNote() {
        own.nextPosition++;
    }

    void noteAt(long position, NoteKind kind, @Nullable String time, Page body) {
        boolean inTurn = state.turns.turn != null && state.turns.turn.open;
        store.add(new Note(threadId, "note:" + position, position, kind, time, inTurn ? turnKey() : null, body));
    }

    List<Part.Image> images(List<Picture> pictures, @Nullable String callId) {
        return pictures.isEmpty()
                ? List.of()
                : pictures.stream().map(picture -> picture.store(callId, store)).toList();
    }

    /** Removes an entry that has proved to be something else, or a repeat. */
    void remove(long position) {
        removeAll(position, position + 1).forEach(message -> facts.turns.messageRemoved(message.turnId(), position));
    }

    /** Returns the messages among what it removed. */
    List<Outline> removeAll(long from, long to) {
        List<Outline> removed = store.remove(from, to);
        removed.forEach(message -> dismiss(message.id()));
        if (own.firstPromptPosition >= from && own.firstPromptPosition < to) {
            own.firstPrompt = null;
        }
        return removed;
    }

    @Nullable
    String turnKey() {
        return state.turns.turn == null ? null : state.turns.turn.key;
    }

    String nativeTurnKey(String turnKey) {
        return "native:" + threadId + ":" + turnKey;
    }
}
