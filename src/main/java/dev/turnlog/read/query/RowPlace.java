package dev.turnlog.read.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.TurnRow;
import dev.turnlog.records.Keys;
import dev.turnlog.support.WrongInput;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;

/** Where a turn or a call stands in a list that has the newest first. As a cursor, it stays valid when rows come and go. */
public record RowPlace(long time, String key) {
    public static final Comparator<RowPlace> NEWEST_FIRST = Comparator.comparingLong(RowPlace::time)
            .thenComparing(RowPlace::key)
            .reversed();

    /** A row whose time is not known comes last. */
    static final long NO_TIME = Long.MIN_VALUE;

    public static RowPlace of(TableRow row) {
        return of(row, false);
    }

    /** A turn that has no end goes by its start. */
    public static RowPlace of(TableRow row, boolean byEnd) {
        Instant time = row instanceof TurnRow turn
                ? (byEnd && turn.endedAt() != null ? turn.endedAt() : turn.startedAt())
                : ((CallRow) row).startedAt();
        return new RowPlace(time == null ? NO_TIME : time.toEpochMilli(), row.key());
    }

    /** A key may hold any text, so it is encoded: a cursor is pasted into commands and URLs. */
    public String cursor() {
        return Base64.getUrlEncoder().withoutPadding().encodeToString((time + " " + key).getBytes(UTF_8));
    }

    public static RowPlace parse(String cursor) {
        try {
            String[] parts = new String(Base64.getUrlDecoder().decode(cursor), UTF_8).split(" ", 2);
            return new RowPlace(Long.parseLong(parts[0]), parts[1]);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new WrongInput("the cursor is not one that a page gave", e);
        }
    }

    public String threadId() {
        return Keys.threadOf(key);
    }

    /** The key after the thread's id, as a conversation takes it. */
    public String keyInThread() {
        return key.substring(threadId().length() + 1);
    }
}
