package dev.turnlog.read.format;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TurnRow;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands over each failed turn of a conversation once, after the last of its messages. */
final class FailedTurns {
    private final Map<String, TurnRow> waiting = new LinkedHashMap<>();
    private final Consumer<TurnRow> out;
    private @Nullable String current;

    FailedTurns(Conversation conversation, Consumer<TurnRow> out) {
        this.out = out;
        conversation
                .rows(Table.TURNS)
                .filter(turn -> turn.status() == MessageStatus.FAILED && !turn.undone())
                .forEach(turn -> waiting.put(turn.turnId(), turn));
    }

    /** Call it before each message. */
    void comesTo(HistoryMessage message) {
        if (message.turnId() != null && !message.turnId().equals(current)) {
            leaveTurn();
            current = message.turnId();
        }
    }

    /** Turns that have no message in this view come last. */
    void end() {
        leaveTurn();
        waiting.values().forEach(out);
    }

    private void leaveTurn() {
        TurnRow failed = waiting.remove(current);
        if (failed != null) {
            out.accept(failed);
        }
    }
}
