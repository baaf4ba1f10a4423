package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.MessageRow;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Message;
import dev.turnlog.rules.table.Rows;
import dev.turnlog.streams.engine.StoreTables.At;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps the messages table equal to the history. A saved message takes over the row of the live one that it stands for. */
final class MessageRows {
    private final ThreadUpdate thread;
    private final PublishedRows rows;

    MessageRows(ThreadUpdate thread) {
        this.thread = thread;
        this.rows = new PublishedRows(thread, Table.MESSAGES);
    }

    /** Sends the row of a message that the history holds under this key suffix. */
    void send(String suffix, Message message) {
        GenerationState current = thread.current();
        String generation =
                message.source() == Source.SNAPSHOT ? StoreTables.SAVED : requireNonNull(thread.state.current);
        MessageRow row = Rows.message(
                message,
                current == null ? 0 : current.assembly.inheritance.inheritedBefore,
                () -> thread.get(StoreTables.LONG_TEXTS, new At(generation, message.position())));
        rows.send(row, owner(suffix, message.nativeId()));
    }

    /** Retracts the row that a message had, unless another has taken it over. */
    void retract(String suffix, @Nullable String nativeId) {
        String key = nativeId == null ? suffix : Keys.suffix(nativeId, false);
        PublishedRow held = rows.get(key);
        if (held != null && Objects.equals(held.owner(), owner(suffix, nativeId))) {
            rows.retract(key);
        }
    }

    private static @Nullable String owner(String suffix, @Nullable String nativeId) {
        return nativeId == null || suffix.equals(Keys.suffix(nativeId, false)) ? null : suffix;
    }
}
