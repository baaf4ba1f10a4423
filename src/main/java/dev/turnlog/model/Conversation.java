package dev.turnlog.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One whole version of a thread. It reads from disk as it is asked, so a thread of any size fits in a small heap. It and
 * the parts of its messages are valid only during the call that hands it over; see {@link HistoryMessage#detached}.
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
     * The newest messages before a cursor, which new messages leave valid.
     *
     * @param before null for the newest page
     * @param notes whether to include notes, which do not count towards the size
     * @throws IllegalArgumentException if the cursor is not one that a page gave
     */
    MessagePage page(View view, @Nullable String before, int size, boolean notes);

    /** The cursor of the page that ends before the message at this index. */
    String cursorAt(View view, int index);

    Optional<byte[]> image(String sha256);
}
