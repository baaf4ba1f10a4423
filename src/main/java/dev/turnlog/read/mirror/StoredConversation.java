package dev.turnlog.read.mirror;

import dev.turnlog.model.Config;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a {@link Mirror} gives its readers. Beyond a conversation, it tells the size of each piece before it is loaded. */
public interface StoredConversation extends Conversation {
    /** A message or a note, with what the index knows of it. */
    record Item(String id, boolean isMessage, Source source, long position, Unread<HistoryEntry> entry) {}

    record ItemPage(List<Item> items, @Nullable String older) {}

    /**
     * An index among a view's messages.
     *
     * @param exact false if what was looked for is not in the view, and this is where it would be
     */
    record Place(int index, boolean exact) {}

    /** Changes the values of a conversation as they are loaded. */
    interface Filter {
        Filter NONE = new Filter() {};

        default HistoryThread shown(HistoryThread thread) {
            return thread;
        }

        default HistoryEntry shown(HistoryEntry entry) {
            return entry;
        }

        default TableRow shown(TableRow row) {
            return row;
        }
    }

    /** The same version, with every thread, message and row that it gives passed through the filter. */
    StoredConversation through(Filter filter);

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

    /** Like {@link #messageItem}, but a native id also finds the snapshot's message that stands for it. */
    Optional<Item> itemByKey(View view, String key);

    /** Where the message with this id or native id is. It is empty if neither view has one. */
    Optional<Place> placeOfMessage(View view, String key);

    /** Where a turn's first message is. It is empty if the thread has no such turn. */
    Optional<Place> placeOfTurn(View view, String turnId);

    /** For each turn that has a message in the rollout, the position of its first. It reads every message's record. */
    Map<String, Long> turnPositions();

    /** The rows of {@code turns} or {@code calls} that are of these turns. It loads no others. */
    <R extends TableRow> Stream<R> rowsOfTurns(Table<R> table, Collection<String> turnIds);

    Optional<Item> noteItem(String id);

    /** The bytes of an image, piece by piece. The list is empty if the thread has no such image. */
    List<Unread<byte[]>> chunks(String sha256);
}
