package dev.turnlog.read.mirror;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.TurnRow;
import dev.turnlog.read.mirror.StoredConversation.Place;
import dev.turnlog.records.Message;
import dev.turnlog.support.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds where something is among the messages of one view, which are in history order. */
record MessagePlaces(List<LogEntry> messages) {
    /** The snapshot's message that stands for a native one. */
    Optional<LogEntry> standIn(LogEntry original) {
        Place place = of(original);
        return place.exact() ? Optional.of(messages.get(place.index())) : Optional.empty();
    }

    /** The message may be of the other view. The two views share only the positions in the rollout. */
    Place of(LogEntry message) {
        int own = messages.indexOf(message);
        long position = message.nativePosition();
        int index = own >= 0 ? own : first(other -> position >= 0 && other.nativePosition() >= position);
        return new Place(
                index,
                own >= 0 || (index < messages.size() && messages.get(index).nativePosition() == position));
    }

    /** A turn that failed at once may have no message, and is then placed by its time. */
    Optional<Place> ofTurn(String turnId, Optional<TurnRow> row, Function<LogEntry, Message> load) {
        int own = first(message -> turnId.equals(load.apply(message).turnId()));
        if (own < messages.size()) {
            return Optional.of(new Place(own, true));
        }
        return row.map(turn -> {
            long started = requireNonNullElse(turn.startedAt(), Instant.EPOCH).toEpochMilli();
            return new Place(
                    first(message ->
                            requireNonNullElse(Times.millis(load.apply(message).timestamp()), 0L) >= started),
                    false);
        });
    }

    private int first(Predicate<LogEntry> wanted) {
        return (int) messages.stream().takeWhile(wanted.negate()).count();
    }
}
