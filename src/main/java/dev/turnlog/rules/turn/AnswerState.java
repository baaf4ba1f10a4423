package dev.turnlog.rules.turn;

import dev.turnlog.records.Gist;
import org.jspecify.annotations.Nullable;

/** The state that {@link Answers} owns. */
final class AnswerState {
    /** The open assistant message. If there is one, it belongs to the newest turn and is in the store. */
    @Nullable
    Draft draft;

    /** It holds fragments of the newest turn only. */
    Twins twins = new Twins();

    OpenCalls calls = new OpenCalls();

    /** Whether no output has followed the last compaction, which is Codex's summing up of a long conversation. */
    boolean justCompacted;

    /** An assistant message that later lines may add to. */
    static final class Draft {
        long position;

        /** Its texts and calls. Without one it has no id yet, and is no message. */
        int substance;

        Gist gist = Gist.EMPTY;

        @Nullable
        LastText lastText;

        /** The latest call that runs a script. The calls that the script makes become its children. */
        @Nullable
        String scriptCallId;

        /** Images that the model has asked to see and has not been given yet. */
        int viewedImages;
    }

    /** The draft's last part, while that is a text which may yet be replaced or taken back. */
    record LastText(long hash, int length, boolean twinless, Gist gistBefore) {}
}
