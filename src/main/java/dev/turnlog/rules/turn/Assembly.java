package dev.turnlog.rules.turn;

import dev.turnlog.model.Config;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.Usage;
import dev.turnlog.records.Gist;
import dev.turnlog.records.Part;
import dev.turnlog.records.Payload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The assembler's state between lines. Its size does not grow with the thread or the turn. */
public final class Assembly {
    public @Nullable String forkedFrom;
    public @Nullable String parentThreadId;
    public @Nullable String codexVersion;
    public long inheritedBefore;
    public @Nullable String createdAt;
    public @Nullable String updatedAt;
    public Config config = Config.UNKNOWN;
    public ThreadStatus status = ThreadStatus.PENDING_INIT;
    public @Nullable Payload lastAgentMessage;
    public @Nullable Payload error;
    public @Nullable String firstPrompt;
    public int messageCount;
    public long nextPosition;

    /** Where the newest turn that is not undone begins. */
    public long newestTurnStart;

    public Meter meter = new Meter();

    boolean subagent;
    long firstOwnOrdinal;
    boolean inCopy;
    boolean sawEvents;
    boolean sawTurnEvents;
    boolean sawTextEvents;
    boolean justCompacted;
    long firstPromptPosition;
    long turnsBegun;
    long turnsKept;

    @Nullable
    String nextTurnKey;

    @Nullable
    Turn turn;

    @Nullable
    Draft draft;

    @Nullable
    LastInput lastInput;

    List<Candidate> candidates = new ArrayList<>();
    Twins twins = new Twins();
    OpenCalls calls = new OpenCalls();

    public boolean isRunning() {
        return status == ThreadStatus.RUNNING && turn != null && turn.open;
    }

    /** The position of the assistant message that later lines may add to, else -1. */
    public long openPosition() {
        return draft == null ? -1 : draft.position;
    }

    /** The newest turn. */
    static final class Turn {
        String key = "";
        boolean keyIsFallback;
        /** Whether a start event began it, so that an end event will end it. */
        boolean explicit;

        boolean open = true;
        int inputs;
        int answers;
        int calls;
        Usage unshared = Usage.NONE;
    }

    /** The open assistant message. */
    static final class Draft {
        long position;
        /** Texts and calls. Without one it is no message. */
        int substance;

        Gist gist = Gist.EMPTY;

        @Nullable
        LastText lastText;

        @Nullable
        String scriptCallId;

        int viewedImages;
    }

    /** The draft's last part, while that is a text which may yet be replaced or taken back. */
    record LastText(long hash, int length, boolean twinless, Gist gistBefore) {}

    /** The last input, until output follows it. */
    record LastInput(
            long hash,
            long eventHash,
            long imagesHash,
            @Nullable String clientId,
            long position,
            boolean hasItem) {}

    /** A user-role item that waits for an event to show that someone sent it. */
    record Candidate(long hash, long position, List<Part.Image> images) {}
}
