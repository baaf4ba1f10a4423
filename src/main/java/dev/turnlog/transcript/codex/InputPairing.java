package dev.turnlog.transcript.codex;

import static java.util.Objects.requireNonNull;

import dev.turnlog.history.HistoryBuilder;
import dev.turnlog.history.Picture;
import dev.turnlog.history.Timeline;
import dev.turnlog.records.Gist;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Part;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Latest;
import dev.turnlog.transcript.codex.InputState.Candidate;
import dev.turnlog.transcript.codex.InputState.LastInput;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells a human's input from injected context, and pairs the two copies that Codex stores of it. */
final class InputPairing {
    /** An item's event follows it at once, so only a few items ever wait. These limits keep the stored state small. */
    private static final int CANDIDATES = 8;

    private static final int CANDIDATE_IMAGES = 64;

    private final CodexState state;
    private final InputState own;
    private final HistoryBuilder history;
    private final Timeline timeline;
    private final TurnBounds turns;
    private final ModelOutput output;

    InputPairing(CodexState state, HistoryBuilder history, TurnBounds turns, ModelOutput output) {
        this.state = state;
        this.own = state.inputs;
        this.history = history;
        this.timeline = history.timeline;
        this.turns = turns;
        this.output = output;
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
        List<Part.Image> held = IntStream.range(0, images.size())
                .filter(i -> images.get(i).data() != null || isFileId(pictures.get(i)))
                .limit(CANDIDATE_IMAGES)
                .mapToObj(images::get)
                .toList();
        Latest.add(own.candidates, new Candidate(hash, position, held), CANDIDATES);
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
            if (!history.inputs.isPrompt(position)) {
                continue;
            }
            if (text != null && last != null && last.position() == position && last.hash() == Gist.hashOf(text)) {
                own.candidates.remove(candidate);
                timeline.offerRequest(() -> Wrappers.requestIn(text), position, true);
            } else {
                history.inputs.demote(position);
                own.lastInput = last != null && last.position() == position ? null : own.lastInput;
            }
        }
    }

    void event(Event.UserEvent event) {
        if (event.text().isEmpty() && !event.hasAudio() && (event.pictures().isEmpty() || output.takeViewedImage())) {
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
            history.inputs.withdraw(last.position());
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
        boolean otherTurn = hasItem && !requireNonNull(history.turns.newest()).isExplicit();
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
        turns.forInput(event == null ? null : event.turnId());
        long position = history.inputs.prompt(clientId, text, images, () -> Wrappers.requestIn(text));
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
            String requestId = Hashes.uuid(
                    history.threadId,
                    String.valueOf(history.turns.newestKey()),
                    String.valueOf(reply.agentPath()),
                    reply.text());
            return history.inputs.reply(requestId, reply.threadId(), reply.agentPath(), reply.text());
        }
        Event.Aside aside = (Event.Aside) event;
        long position = timeline.note(aside.kind(), aside.text(), aside.pictures());
        timeline.offerRequest(() -> Wrappers.ofGoalContext(aside.text()), position, false);
        return position;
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
