package dev.turnlog.server;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.Config;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePage;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.model.View;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.StoredConversation.Item;
import dev.turnlog.read.mirror.StoredConversation.ItemPage;
import dev.turnlog.read.mirror.Unread;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A conversation inside a scope, without its links to threads outside. */
record ScopedConversation(StoredConversation stored, Links links) implements StoredConversation {
    @Override
    public HistoryThread thread() {
        return links.in(stored.thread());
    }

    @Override
    public Unread<HistoryThread> head() {
        return stored.head().map(links::in);
    }

    @Override
    public ItemPage items(View view, @Nullable String before, int size, boolean notes) {
        ItemPage page = stored.items(view, before, size, notes);
        return new ItemPage(page.items().stream().map(this::shown).toList(), page.older());
    }

    @Override
    public Optional<Item> messageItem(View view, String id) {
        return stored.messageItem(view, id).map(this::shown);
    }

    @Override
    public Optional<Item> itemByKey(View view, String key) {
        return stored.itemByKey(view, key).map(this::shown);
    }

    @Override
    public Optional<Place> placeOfMessage(View view, String key) {
        return stored.placeOfMessage(view, key);
    }

    @Override
    public Optional<Place> placeOfTurn(View view, String turnId) {
        return stored.placeOfTurn(view, turnId);
    }

    @Override
    public <R extends TableRow> Stream<R> rowsOfTurns(Table<R> table, Collection<String> turnIds) {
        return stored.rowsOfTurns(table, turnIds);
    }

    private Item shown(Item item) {
        return new Item(
                item.id(),
                item.isMessage(),
                item.source(),
                item.position(),
                item.entry().map(links::in));
    }

    @Override
    public Stream<HistoryMessage> messages(View view) {
        return stored.messages(view).map(links::in);
    }

    @Override
    public Stream<HistoryEntry> entries(View view) {
        return stored.entries(view).map(links::in);
    }

    @Override
    public Optional<HistoryMessage> message(View view, String id) {
        return stored.message(view, id).map(links::in);
    }

    @Override
    public MessagePage page(View view, @Nullable String before, int size, boolean notes) {
        ItemPage page = items(view, before, size, notes);
        return new MessagePage(
                page.items().stream().map(item -> item.entry().load()).toList(), page.older());
    }

    @Override
    public <R extends TableRow> Stream<R> rows(Table<R> table) {
        return stored.rows(table).map(row -> shown(table, row));
    }

    @Override
    public <R extends TableRow> Optional<R> row(Table<R> table, String... key) {
        return stored.row(table, key).map(row -> shown(table, row));
    }

    private <R extends TableRow> R shown(Table<R> table, R row) {
        return row instanceof ThreadRow thread ? table.rowType().cast(links.in(thread)) : row;
    }

    @Override
    public long indexBytes() {
        return stored.indexBytes();
    }

    @Override
    public @Nullable String title() {
        return stored.title();
    }

    @Override
    public Config config() {
        return stored.config();
    }

    @Override
    public List<Sighting> provenance() {
        return stored.provenance();
    }

    @Override
    public int count(View view) {
        return stored.count(view);
    }

    @Override
    public List<String> ids(View view) {
        return stored.ids(view);
    }

    @Override
    public boolean contains(View view, String id) {
        return stored.contains(view, id);
    }

    @Override
    public String cursorAt(View view, int index) {
        return stored.cursorAt(view, index);
    }

    @Override
    public Optional<HistoryNote> note(String id) {
        return stored.note(id);
    }

    @Override
    public Optional<Item> noteItem(String id) {
        return stored.noteItem(id);
    }

    @Override
    public Optional<CallRow> call(String callId) {
        return stored.call(callId);
    }

    @Override
    public Optional<byte[]> image(String sha256) {
        return stored.image(sha256);
    }

    @Override
    public List<Unread<byte[]>> chunks(String sha256) {
        return stored.chunks(sha256);
    }
}
