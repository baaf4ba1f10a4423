package dev.turnlog.history;

import dev.turnlog.model.Spending;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.Gist;
import dev.turnlog.support.Inlined;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the {@link HistoryBuilder} remembers between two lines. Its size does not grow with the thread or the turn.
 * {@code schemas/GenerationState.avsc} explains the fields.
 */
public final class HistoryState {
    @Inlined
    public final Description description = new Description();

    @Inlined
    public final Outcome outcome = new Outcome();

    /** It only grows, so the position of a removed entry is never given out again. */
    public long nextPosition;

    public int messageCount;
    public long inheritedBefore;
    public long newestTurnStart;
    public Spent spent = new Spent();

    long extraNotes;

    @Nullable
    String firstPrompt;

    long firstPromptPosition;
    long turnsBegun;
    long turnsKept;

    /** Whether {@link Rewinds} has ever hidden a turn. */
    boolean hasRewound;

    boolean isClosed;

    @Nullable
    Run run;

    @Nullable
    Draft draft;

    RowState rows = new RowState();
    CallsWithoutRows callsWithoutRows = new CallsWithoutRows();

    /** What the thread spent in this file. */
    public static final class Spent {
        public List<Spending> spending = new ArrayList<>();
    }

    /** The assistant message that later lines may add to. It is in the store, and belongs to the newest turn. */
    static final class Draft {
        long position;

        /** Its texts and calls. Without one it has no id yet, and is no message. */
        int substance;

        /** It has no sample, which would grow with the text. */
        Gist gist = Gist.EMPTY;

        @Nullable
        LastText lastText;
    }

    /** The draft's last part, while that is a text which may yet be replaced or taken back. */
    record LastText(int length, Gist gistBefore) {}

    /** What only the tables need. */
    static final class RowState {
        @Nullable
        Origin origin;

        @Nullable
        String effort;

        String tier = Period.DEFAULT_TIER;
        long nextCall;
        long endedCalls;
        List<Long> running = new ArrayList<>();
        long unlistedCalls;
    }

    /** The title that the transcript gives, for a thread that has been given no name. */
    public @Nullable String title() {
        return description.name != null ? description.name : firstPrompt != null ? firstPrompt : description.agentName;
    }

    /** Whether the newest turn may go on. */
    public boolean hasOpenTurn() {
        return run != null && run.open;
    }

    /** Whether a closure has ended the newest turn. */
    public boolean isClosed() {
        return isClosed;
    }

    /** Whether it is this turn that a closure has ended. */
    public boolean isClosed(String turnKey) {
        return isClosed && run != null && run.key.equals(turnKey);
    }

    public boolean isRunning() {
        return outcome.status == ThreadStatus.RUNNING && hasOpenTurn();
    }

    /** The position of the assistant message that later lines may add to, or -1 if there is none. */
    public long openPosition() {
        return draft == null ? -1 : draft.position;
    }

    /** Calls have numbers from 0. Those from this one on have been undone, or have not been made. */
    public long nextCall() {
        return rows.nextCall;
    }
}
