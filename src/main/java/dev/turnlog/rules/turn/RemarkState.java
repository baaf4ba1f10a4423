package dev.turnlog.rules.turn;

import org.jspecify.annotations.Nullable;

/** The state that {@link RemarkNotes} owns. */
final class RemarkState {
    @Nullable
    NotedGoal goal;

    /** The last delivery, until its second copy has come. */
    @Nullable
    LastDelivery lastDelivery;

    record NotedGoal(long hash, long position) {}

    /** The copies have the same text, unless Codex left the media out of one. Then only their ids tell. */
    record LastDelivery(long idHash, long textHash, boolean item, long position) {}
}
