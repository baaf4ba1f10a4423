package dev.turnlog.rules.turn;

import dev.turnlog.records.ContentStore;
import dev.turnlog.records.Message;
import dev.turnlog.records.Note;
import dev.turnlog.records.Outline;
import dev.turnlog.records.Page;
import dev.turnlog.records.Payload;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the rules keep of one thread besides its {@link Assembly}. */
public interface NativeStore extends ContentStore {
    @Nullable
    Message message(long position);

    boolean hasNote(long position);

    void add(Note note);

    /** Stores a message. Without an outline, which is what the merge sees of it, it is kept but not published. */
    void put(Message message, @Nullable Outline outline);

    /** Stores a change that leaves the message's outline as it is, but for its turn. */
    void amend(Message message);

    /** Removes whatever stands from one position up to another, and returns the messages among it. */
    List<Outline> remove(long from, long to);

    @Nullable
    Long mark(Index index, String name);

    /** Sets a mark, or removes it if the position is null. */
    void mark(Index index, String name, @Nullable Long position);

    /** Keeps a blob readable until it is released, since the content topic cannot be read back. */
    void retain(Payload.Blob blob, byte[] bytes);

    void retain(Payload.Blob blob, Page page);

    /** The bytes of a blob that is retained. */
    byte[] retainedBytes(Payload.Blob blob);

    Page retainedPage(Payload.Blob blob);

    void release(Payload.Blob blob);

    /** The indexes that lead from a name to a position. */
    enum Index {
        MESSAGE_ID,
        /** By the turn's number among those that are not undone. */
        TURN,
        UNANSWERED_TURN,
        OPEN_CALL
    }
}
