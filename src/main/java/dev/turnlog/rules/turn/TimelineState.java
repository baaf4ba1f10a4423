package dev.turnlog.rules.turn;

import org.jspecify.annotations.Nullable;

/** The state that {@link Timeline} owns. */
public final class TimelineState {
    /** The start of the first request that has not been undone. A goal, a task or speech before it serves as one. */
    @Nullable
    String firstPrompt;

    /** The messages that are shown. Each of them has its id in the store's index of ids. */
    public int messageCount;

    /** It only grows, so the position of a removed entry is never given out again. */
    public long nextPosition;

    long firstPromptPosition;

    /** How many positions went to notes that release 0.1.0 does not make. */
    long extraNotes;
}
