package dev.turnlog.history;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.FinishedTurn;
import dev.turnlog.model.MessageRow;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.model.TurnRow;
import dev.turnlog.model.UsageRow;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Message;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Times;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Makes the rows of the tables from what the builder has stored. */
public final class Rows {
    /** Pads a position to twelve digits. */
    private static final long SORT_KEY_BASE = 1_000_000_000_000L;

    private Rows() {}

    /** The title is given, since the head's may have gone to the content topic, which cannot be read back. */
    public static ThreadRow thread(
            ThreadHead head, @Nullable String title, HistoryState state, @Nullable String agent) {
        Origin origin = requireNonNullElse(state.rows.origin, new Origin(ThreadKind.USER, null, null, null, null));
        String cwd = head.config().cwd();
        return new ThreadRow(
                head.threadId(),
                Excerpt.cut(title),
                origin.kind(),
                head.status(),
                Excerpt.cut(state.outcome.shortError),
                head.parentThreadId(),
                head.forkedFrom(),
                Excerpt.cut(state.description.agentName),
                origin.client(),
                head.codexVersion(),
                cwd == null ? null : Excerpt.cut(FolderPaths.spelling(cwd)),
                origin.repository(),
                origin.branch(),
                origin.commitHash(),
                head.config().model(),
                time(head.createdAt()),
                time(head.updatedAt()),
                head.messageCount(),
                head.usage().inputTokens(),
                head.usage().cachedInputTokens(),
                head.usage().outputTokens(),
                agent);
    }

    /**
     * A turn's row. It is null for a turn with no start event that has left nothing: no message, token or error.
     *
     * @param reverted whether the turn is only in a file that the thread has left by a revert
     */
    public static @Nullable TurnRow turn(String threadId, Turn turn, Tokens spent, boolean reverted) {
        if (!turn.explicit && turn.messages <= 0 && spent.equals(Tokens.NONE) && turn.error == null) {
            return null;
        }
        MessageStatus status = turn.ending;
        if (status == null) {
            // Without a start event no end event may follow, so a turn is complete once it holds a message.
            status = !turn.explicit && turn.messages > 0
                    ? MessageStatus.COMPLETED
                    : reverted ? MessageStatus.ABANDONED : MessageStatus.RUNNING;
        }
        Long endedAt = status == MessageStatus.RUNNING ? null : turn.lastActiveAt;
        Long duration = turn.durationMs;
        if (turn.inherited) {
            // A fork's copies of the lines have the time of the copying.
            endedAt = turn.startedAt == null || duration == null ? null : Times.tableMillis(turn.startedAt + duration);
        } else if (duration == null && endedAt != null && turn.startedAt != null) {
            duration = Math.max(0, endedAt - turn.startedAt);
        }
        return new TurnRow(
                threadId,
                turn.key,
                status,
                turn.error,
                turn.errorKind,
                turn.inherited,
                reverted || turn.keptRuns == 0,
                Times.instant(turn.startedAt),
                Times.instant(endedAt),
                duration,
                turn.firstTokenMs,
                turn.model,
                turn.effort,
                turn.prompt,
                turn.answer,
                spent.requests(),
                spent.input(),
                spent.cachedInput(),
                spent.output(),
                spent.reasoning(),
                turn.calls,
                turn.failedCalls,
                turn.rateLimitPercent,
                spent.cacheWrite());
    }

    /** The record of a turn's end. It is null for another thread's turn, and for one that may still go on. */
    public static @Nullable FinishedTurn finished(TurnRow row, Turn turn) {
        return row.inherited() || (turn.ending == null && !row.undone())
                ? null
                : new FinishedTurn(row.threadId(), row.turnId(), row.status(), row.endedAt());
    }

    public static CallRow call(String threadId, Call call, HistoryState state) {
        CallStatus status = call.status == CallStatus.RUNNING && (call.number < state.rows.endedCalls || state.isClosed)
                ? CallStatus.UNKNOWN
                : call.status;
        return new CallRow(
                threadId,
                call.turnKey,
                call.rowId(),
                call.messageId,
                call.parentCallId,
                call.name,
                call.namespace,
                call.kind,
                status,
                call.exitCode,
                call.command,
                call.files,
                Times.instant(call.startedAt),
                call.durationMs,
                call.input.text(),
                call.output == null ? null : call.output.text(),
                call.input.chars(),
                call.output == null ? null : call.output.chars(),
                call.inherited,
                call.continuesCallId,
                call.commits);
    }

    /** The id of a message's row. A saved message takes the row of the live one that it stands for. */
    public static String messageId(Message message) {
        return requireNonNullElse(message.nativeId(), message.id());
    }

    /** A message's row. The long text is given if the message does not hold its own. */
    @SuppressWarnings("EnumOrdinal") // The sources are declared in history order.
    public static MessageRow message(Message message, long inheritedBefore, @Nullable LongText held) {

        Excerpt text =
                held != null ? held.text() : Excerpt.of(requireNonNullElse(message.text(), ""), Excerpt.MESSAGE_CHARS);
        Long nativePosition =
                message.source() == Source.SNAPSHOT ? message.nativePosition() : Long.valueOf(message.position());
        // Digits alone sort the same under every collation.
        String sortKey = message.source().ordinal()
                + Long.toString(SORT_KEY_BASE + message.position()).substring(1);
        return new MessageRow(
                message.threadId(),
                messageId(message),
                sortKey,
                message.role(),
                message.source(),
                message.turnId(),
                time(message.timestamp()),
                message.status(),
                message.replyToRequestId() != null,
                nativePosition != null && nativePosition < inheritedBefore,
                text.text(),
                text.chars());
    }

    public static UsageRow usage(String threadId, Period period, Tokens spent) {
        return new UsageRow(
                threadId,
                Instant.ofEpochMilli(period.start()),
                period.model(),
                period.tier(),
                period.longContext(),
                spent.requests(),
                spent.input(),
                spent.cachedInput(),
                spent.cacheWrite(),
                spent.output(),
                spent.reasoning(),
                spent.cacheWrite1h());
    }

    private static @Nullable Instant time(@Nullable String timestamp) {
        return Times.instant(Times.tableMillis(timestamp));
    }
}
