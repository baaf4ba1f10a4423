package dev.turnlog.rules.turn;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.NoteKind;
import dev.turnlog.records.Gist;
import dev.turnlog.records.Message;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Part;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.Picture;
import dev.turnlog.rules.rollout.Requests;
import dev.turnlog.rules.turn.InputState.Candidate;
import dev.turnlog.rules.turn.InputState.LastInput;
import dev.turnlog.rules.turn.TurnState.Turn;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells a human's input from replies and injected context, and makes one message of each input. */
final class Inputs {
    /** An item's event follows it at once, so only a few items ever wait. These limits keep the stored state small. */
    private static final int CANDIDATES = 8;

    private static final int CANDIDATE_IMAGES = 64;

    private final Assembly state;
    private final InputState own;
    private final NativeStore store;
    private final Timeline timeline;
    private final Turns turns;
    private final Answers answers;
    private final ReplyPattern replies;

    Inputs(Assembly state, NativeStore store, Timeline timeline, Turns turns, Answers answers, ReplyPattern replies) {
        this.state = state;
        this.own = state.inputs;
        this.store = store;
        this.timeline = timeline;
        this.turns = turns;
        this.answers = answers;
        this.replies = replies;
    }

    void item(Event.UserItem item, boolean bare) {
        long hash = Gist.hashOf(item.text());
        List<Part.Image> images = timeline.images(item.pictures(), null);
        LastInput last = own.lastInput;
        if ((bare || !state.dialect.sawEvents) && !item.marked()) {
            long position = add(null, item.text(), images, hashOf(images, item.pictures()), true);
            if (!bare) {
                hold(hash, position, images, item.pictures());
            }
        } else if (last != null && last.hash() == hash && !last.hasItem()) {
            own.lastInput =
                    new LastInput(hash, last.eventHash(), last.imagesHash(), last.clientId(), last.position(), true);
        } else {
            hold(hash, unsent(item.otherwise()), images, item.pictures());
        }
    }

    private void hold(long hash, long position, List<Part.Image> images, List<Picture> pictures) {
        if (own.candidates.size() == CANDIDATES) {
            own.candidates.remove(0);
        }
        List<Part.Image> held = IntStream.range(0, images.size())
                .filter(i -> images.get(i).data() != null || isFileId(pictures.get(i)))
                .limit(CANDIDATE_IMAGES)
                .mapToObj(images::get)
                .toList();
        own.candidates.add(new Candidate(hash, position, held));
    }

    private static boolean isFileId(Picture picture) {
        return picture.uploaded() && requireNonNull(picture.path()).length() <= Limits.NAME_CHARS;
    }

    /**
     * Called at a file's first event. Until now every unmarked item was taken for a prompt, since the file might have had
     * no events. Those items now become notes, unless this event is their twin or is the agent's answer to them.
     */
    void firstEvent(Event event) {
        if (event instanceof Event.Output || event instanceof Event.TurnAborted) {
            own.candidates.clear();
        }
        LastInput last = own.lastInput;
        String text = event instanceof Event.UserEvent input ? input.text() : null;
        for (Candidate candidate : List.copyOf(own.candidates)) {
            long position = candidate.position();
            Message message = store.message(position);
            if (message == null || !message.role().equals(Message.USER)) {
                continue;
            }
            if (text != null && last != null && last.position() == position && last.hash() == Gist.hashOf(text)) {
                own.candidates.remove(candidate);
                timeline.offerPrompt(text, position);
            } else {
                timeline.remove(position);
                timeline.noteAt(position, NoteKind.INJECTED, message.timestamp(), message.body());
                own.lastInput = last != null && last.position() == position ? null : own.lastInput;
            }
        }
    }

    void event(Event.UserEvent event) {
        if (event.text().isEmpty() && !event.hasAudio() && (event.pictures().isEmpty() || answers.takeViewedImage())) {
            return;
        }
        long hash = Gist.hashOf(event.text());
        Candidate item = takeCandidate(hash);
        List<Part.Image> images =
                item != null && hasBetterImages(item, event) ? item.images() : timeline.images(event.pictures(), null);
        LastInput last = own.lastInput;
        long imagesHash = hashOf(images, event.pictures());
        if (last == null || !repeats(last, event, hash, imagesHash, item != null)) {
            add(event, event.text(), images, imagesHash, item != null);
        } else if (last.clientId() == null && event.clientId() != null) {
            timeline.remove(last.position());
            requireNonNull(state.turns.turn).inputs--;
            add(event, event.text(), images, imagesHash, true);
        }
    }

    /** An item has the bytes of images that its event knows only by their paths. But a path says more than a file id. */
    private static boolean hasBetterImages(Candidate item, Event.UserEvent event) {
        return event.pictures().isEmpty()
                || (item.images().size() >= event.pictures().size()
                        && item.images().stream().anyMatch(image -> image.data() != null));
    }

    private boolean repeats(LastInput last, Event.UserEvent event, long hash, long imagesHash, boolean hasItem) {
        boolean otherImages = imagesHash != 0 && last.imagesHash() != 0 && imagesHash != last.imagesHash();
        boolean otherClient = last.clientId() != null
                && event.clientId() != null
                && !last.clientId().equals(event.clientId());
        // In a file without turn events, the same text in a second item means that the user tried again.
        boolean otherTurn = hasItem && !requireNonNull(state.turns.turn).explicit;
        // An item may differ from its event in whitespace. Two events that do are two inputs.
        boolean otherText = last.hash() != hash
                || (last.eventHash() != 0 && last.eventHash() != Outline.hashOfTrimmed(event.text()));
        return !otherText && !otherImages && !otherClient && !otherTurn;
    }

    private @Nullable Candidate takeCandidate(long hash) {
        for (int i = own.candidates.size() - 1; i >= 0; i--) {
            if (own.candidates.get(i).hash() == hash) {
                Candidate found = own.candidates.remove(i);
                timeline.remove(found.position());
                return found;
            }
        }
        return null;
    }

    /** Adds an input, and returns its position. */
    private long add(
            Event.@Nullable UserEvent event, String text, List<Part.Image> images, long imagesHash, boolean hasItem) {
        String clientId = event == null ? null : event.clientId();
        Turn turn = turns.forInput(event == null ? null : event.turnId());
        turn.inputs++;
        String requestId = replies.requestId(clientId, text);
        long position;
        if (requestId != null) {
            position = reply(requestId, Json.object().put("replyRequestId", requestId), text, images);
        } else {
            answers.close(MessageStatus.COMPLETED);
            String id = clientId != null
                    ? clientId
                    : "client:" + Hashes.uuid(timeline.threadId, turn.key, Integer.toString(turn.inputs));
            position = state.timeline.nextPosition;
            Message.Builder message = timeline.start(Message.USER);
            message.id = timeline.admit(id, 1, position);
            put(message, text, images);
            timeline.offerPrompt(text, position);
        }
        own.lastInput = new LastInput(
                Gist.hashOf(text),
                event == null ? 0 : Outline.hashOfTrimmed(text),
                imagesHash,
                clientId,
                position,
                hasItem);
        return position;
    }

    /** Adds a sub-agent's reply or a note, and returns its position. */
    long unsent(Event event) {
        if (event instanceof Event.Reply reply) {
            ObjectNode origin = Json.object().put("threadId", reply.threadId()).put("agentPath", reply.agentPath());
            String requestId = Hashes.uuid(
                    timeline.threadId,
                    String.valueOf(timeline.turnKey()),
                    String.valueOf(reply.agentPath()),
                    reply.text());
            return reply(requestId, origin, reply.text(), List.of());
        }
        Event.Aside aside = (Event.Aside) event;
        long position = timeline.note(aside.kind(), aside.text(), timeline.images(aside.pictures(), null));
        timeline.offerTitle(() -> Requests.ofGoalContext(aside.text()), position);
        return position;
    }

    private long reply(String requestId, ObjectNode origin, String text, List<Part.Image> images) {
        long position = state.timeline.nextPosition;
        Message.Builder message = timeline.start(Message.ASSISTANT);
        message.id = timeline.admit(ReplyPattern.ID_PREFIX + requestId, 1, position);
        message.replyToRequestId = requestId;
        message.origin = store.text(Json.text(origin));
        message.status = MessageStatus.COMPLETED;
        put(message, text, images);
        return position;
    }

    private void put(Message.Builder builder, String text, List<Part.Image> images) {
        builder.addText(text, store);
        images.forEach(image -> builder.add(image, store));
        Message message = builder.build();
        store.put(message, Outline.of(message, text));
        timeline.facts.textGiven(message, text);
    }

    /** Paths are left out, since one copy of an input may have an image's path and the other its bytes. */
    private static long hashOf(List<Part.Image> images, List<Picture> pictures) {
        var hashes = new StringBuilder();
        for (Part.Image image : images) {
            hashes.append(image.data() == null ? "" : image.data().sha256());
        }
        pictures.stream().filter(Picture::uploaded).forEach(picture -> hashes.append(picture.path()));
        return Gist.hashOf(hashes.toString());
    }
}
