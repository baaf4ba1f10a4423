package dev.turnlog.rules.turn;

import org.jspecify.annotations.Nullable;

/** The state that {@link Timeline} owns. */
public final class TimelineState {
    /** The start of the first prompt that has not been undone, which is the thread's title if it has no other. */
    public @Nullable String firstPrompt;

    /** The messages that are shown. Each of them has its id in the store's index of ids. */
    public int messageCount;

    /** It only grows, so the position of a removed entry is never given out again. */
    public long nextPosition;

    long firstPromptPosition;

    /** How many positions went to notes that release 0.1.0 does not make. */
    long extraNotes;
}
