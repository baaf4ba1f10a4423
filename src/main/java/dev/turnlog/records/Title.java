package dev.turnlog.records;

import dev.turnlog.support.Hashes;
import dev.turnlog.support.Times;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last name that one {@code session_index.jsonl}, Codex's list of thread names, gives to a thread. */
public record Title(
        String threadId,
        String source,
        int ordinal,
        @Nullable String updatedAt,
        String name) implements Input {
    /** Orders the names from different index files. The one that was updated last wins. */
    public static final Comparator<Title> LATEST =
            Comparator.comparing(Title::updatedAt, Times::compare).thenComparing(Title::name);

    /**
     * Adds this to a list that keeps one title per index file. Within a file the last entry wins, whatever its time.
     */
    public void addTo(List<Title> titles) {
        Comparator<Title> inOneFile = Comparator.comparingInt(Title::ordinal).thenComparing(LATEST);
        titles.removeIf(old -> old.source.equals(source) && inOneFile.compare(old, this) <= 0);
        if (titles.stream().noneMatch(old -> old.source.equals(source))) {
            titles.add(this);
        }
    }

    public String receiptKey() {
        return threadId + "/title/" + source;
    }

    public Receipt.TitleReceipt receipt() {
        return new Receipt.TitleReceipt(Hashes.uuid(Integer.toString(ordinal), String.valueOf(updatedAt), name));
    }
}
