package dev.turnlog.read.query;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.records.Rewrite;
import dev.turnlog.support.Json;
import dev.turnlog.support.Labels;
import dev.turnlog.transcript.Formats;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A thread as lists show it. Its row and its first origin are null for a reader that cannot read their tables. */
public record ListedThread(
        HistoryThread thread,
        @Nullable ThreadRow row,
        @Nullable OriginRow origin,
        List<Rewrite> rewrites) {
    public ListedThread(HistoryThread thread, @Nullable ThreadRow row, @Nullable OriginRow origin) {
        this(thread, row, origin, List.of());
    }

    public static ListedThread of(Conversation conversation) {
        return new ListedThread(
                conversation.thread(),
                conversation.row(Table.THREADS).orElse(null),
                firstOriginOf(conversation),
                Rewrite.of(conversation));
    }

    public static @Nullable OriginRow firstOriginOf(Conversation conversation) {
        return conversation
                .rows(Table.ORIGINS)
                .filter(OriginRow::isFirst)
                .findFirst()
                .orElse(null);
    }

    public static Map<String, String> labelsOf(@Nullable OriginRow origin) {
        return origin == null ? Map.of() : Labels.fromJson(Json.objectIn(origin.labels()));
    }

    public Map<String, String> labels() {
        return labelsOf(origin);
    }

    public @Nullable String owner() {
        return origin == null ? null : origin.owner();
    }

    public @Nullable ThreadKind kind() {
        return row == null ? null : row.kind();
    }

    public @Nullable String agent() {
        return row == null ? null : Formats.of(row).agent();
    }

    public @Nullable String repository() {
        return row == null ? null : row.repository();
    }

    public @Nullable String branch() {
        return row == null ? null : row.branch();
    }
}
