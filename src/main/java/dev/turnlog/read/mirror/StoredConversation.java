package dev.turnlog.read.mirror;

import dev.turnlog.model.Config;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Source;
import dev.turnlog.model.View;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link Mirror} gives its readers. Beyond a conversation, it tells the size of each piece before it is loaded. */
public interface StoredConversation extends Conversation {
    /** A message or a note, with what the index knows of it. */
    record Item(String id, boolean isMessage, Source source, long position, Unread<HistoryEntry> entry) {}

    record ItemPage(List<Item> items, @Nullable String older) {}

    /** About how much memory this version's index takes. A reader keeps it alive while the thread moves on. */
    long indexBytes();

    Unread<HistoryThread> head();

    @Nullable
    String title();

    /** As in the head, without loading its texts. */
    Config config();

    List<Sighting> provenance();

    /** Like {@link #page}. */
    ItemPage items(View view, @Nullable String before, int size, boolean notes);

    Optional<Item> messageItem(View view, String id);

    Optional<Item> noteItem(String id);

    /** The bytes of an image, piece by piece. The list is empty if the thread has no such image. */
    List<Unread<byte[]>> chunks(String sha256);
}
