package dev.turnlog.history;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.Message;

/** Abandons the running turn because no more is to come. It changes only what can be taken back without a trace, since more may come after all. */
public final class Closing {
    private final HistoryBuilder history;

    Closing(HistoryBuilder history) {
        this.history = history;
    }

    public void close() {
        if (history.state.isRunning() && requireNonNull(history.state.run).explicit) {
            set(true);
        }
    }

    /** Takes a closure back. Call it only while {@link HistoryState#isClosed()}. */
    public void lift() {
        set(false);
    }

    private void set(boolean closed) {
        history.state.isClosed = closed;
        history.state.outcome.status = closed ? ThreadStatus.INTERRUPTED : ThreadStatus.RUNNING;
        if (history.state.draft != null) {
            Message.Builder message = history.answers.message().edit();
            message.status = closed ? MessageStatus.ABANDONED : MessageStatus.RUNNING;
            history.entries.amend(message.build());
        }
        history.turns.changeNewest(turn -> {
            if (turn.ending == (closed ? null : MessageStatus.ABANDONED)) {
                turn.ending = closed ? MessageStatus.ABANDONED : null;
            }
        });
        history.calls.touchRunning();
    }
}
