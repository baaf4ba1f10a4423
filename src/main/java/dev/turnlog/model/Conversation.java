package dev.turnlog.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One consistent version of a thread, with its messages. It reads from disk on demand, so a thread of any size fits in
 * a small heap. It and the parts of its messages are valid only during the callback that receives it. To keep a message
 * for longer, use {@link HistoryMessage#detached}.
 */
public interface Conversation {
    HistoryThread thread();

    int count(View view);

    /** The ids of the messages, in history order. */
    List<String> ids(View view);

    Stream<HistoryMessage> messages(View view);

    /** The messages, with the notes in place between them. */
    Stream<HistoryEntry> entries(View view);

    boolean contains(View view, String id);

    Optional<HistoryMessage> message(View view, String id);

    Optional<HistoryNote> note(String id);

    /**
     * Returns up to {@code size} messages that come directly before a cursor. New messages do not invalidate a cursor.
     *
     * @param before a cursor from {@link MessagePage#older}, or null for the newest messages
     * @param notes whether to include notes, which do not count towards the size
     * @throws IllegalArgumentException if the cursor is malformed
     */
    MessagePage page(View view, @Nullable String before, int size, boolean notes);

    /** Returns the cursor with which {@link #page} gives the messages before the one at this index. */
    String cursorAt(View view, int index);

    Optional<byte[]> image(String sha256);
}
