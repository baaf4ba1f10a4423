package dev.turnlog.read.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.Config;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePage;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import dev.turnlog.read.mirror.StoredConversation.Item;
import dev.turnlog.read.mirror.StoredConversation.ItemPage;
import dev.turnlog.records.Chunk;
import dev.turnlog.records.Entry;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Message;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.WrongInput;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Conversation} that reads the settled records of a {@link ThreadLog}, and so shows its last whole version.
 */
final class LogConversation implements StoredConversation {
    private static final Pattern CURSOR = Pattern.compile("([0-2])\\.(\\d{1,18})\\.([\\w-]*)");

    private static final int SNAPSHOT_SECTION = 1;

    /** A map's node and its slot. The index entries themselves are shared between versions. */
    private static final int INDEX_BYTES_PER_RECORD = 48;

    private final SettledVersion version;
    private final FileChannel in;
    private final ContentResolver resolver;
    private final ThreadHead head;
    private final Filter filter;
    private @Nullable HistoryThread thread;

    /** The keys of the calls' rows, by call id. Only a snapshot's tool parts need them. */
    private @Nullable Map<String, String> callKeys;

    LogConversation(SettledVersion version, FileChannel in) {
        this(version, in, Filter.NONE);
    }

    private LogConversation(SettledVersion version, FileChannel in, Filter filter) {
        this.filter = filter;
        this.version = version;
        this.in = in;
        this.resolver = new ContentResolver((sha256, chunk) -> value(LogEntry.contentKey(sha256, chunk)));
        this.head = requireNonNull(version.head);
    }

    private byte[] value(String key) {
        LogEntry record = version.records.get(key);
        if (record == null) {
            throw new Failure(
                    "the content topic lacks a record that the history refers to; `turnlog replay` rebuilds it");
        }
        return Uncheck.get(() -> record.read(in));
    }

    private HistoryEntry entry(LogEntry record, View view) {
        return filter.shown(resolver.entry(Codec.decode(value(record.key()), Entry.class), view));
    }

    private <R extends TableRow> R rowAt(String key, Table<R> table) {
        return table.rowType().cast(filter.shown(RowCodec.decode(value(key), table)));
    }

    @Override
    public StoredConversation through(Filter other) {
        return new LogConversation(version, in, other);
    }

    @Override
    public HistoryThread thread() {
        if (thread == null) {
            thread = filter.shown(resolver.thread(head));
        }
        return thread;
    }

    @Override
    public long indexBytes() {
        return (long) INDEX_BYTES_PER_RECORD * version.records.size();
    }

    @Override
    public Unread<HistoryThread> head() {
        return new Unread<>(
                ContentResolver.payloads(head).mapToLong(ContentResolver::size).sum(),
                () -> filter.shown(resolver.thread(head)));
    }

    @Override
    public @Nullable String title() {
        return resolver.optionalText(head.title());
    }

    @Override
    public Config config() {
        return head.config();
    }

    @Override
    public List<Sighting> provenance() {
        return head.provenance();
    }

    private Item item(LogEntry record, View view) {
        // A record that refers to no content holds the whole of its message.
        long bytes = record.length()
                + (record.needs().isEmpty() ? 0 : resolver.peakBytes(Codec.decode(value(record.key()), Entry.class)));
        return new Item(
                record.id(),
                record.isMessage(),
                view == View.NATIVE ? Source.NATIVE : record.source(),
                record.position(),
                new Unread<>(bytes, () -> entry(record, view)));
    }

    @Override
    public Optional<Item> messageItem(View view, String id) {
        return record(view, id).map(record -> item(record, view));
    }

    @Override
    public Optional<Item> itemByKey(View view, String key) {
        return messageItem(view, key)
                .or(() ->
                        record(View.NATIVE, key).flatMap(places(view)::standIn).map(saved -> item(saved, view)));
    }

    @Override
    public Optional<Place> placeOfMessage(View view, String key) {
        return record(view, key)
                .or(() -> record(view == View.NATIVE ? View.CANONICAL : View.NATIVE, key))
                .map(places(view)::of);
    }

    @Override
    public Optional<Place> placeOfTurn(View view, String turnId) {
        return places(view).ofTurn(turnId, row(Table.TURNS, turnId), record ->
                (Message) Codec.decode(value(record.key()), Entry.class));
    }

    @Override
    public Map<String, Long> turnPositions() {
        var positions = new HashMap<String, Long>();
        for (LogEntry record : places(View.NATIVE).messages()) {
            String turnId = Codec.decode(value(record.key()), Message.class).turnId();
            if (turnId != null) {
                positions.putIfAbsent(turnId, record.position());
            }
        }
        return positions;
    }

    private MessagePlaces places(View view) {
        return new MessagePlaces(
                version.order(view).stream().filter(LogEntry::isMessage).toList());
    }

    @Override
    public Optional<Item> noteItem(String id) {
        return noteRecord(id).map(record -> item(record, View.NATIVE));
    }

    @Override
    public int count(View view) {
        return view == View.CANONICAL ? head.messageCount() : ids(view).size();
    }

    @Override
    public List<String> ids(View view) {
        return version.order(view).stream()
                .filter(LogEntry::isMessage)
                .map(LogEntry::id)
                .toList();
    }

    @Override
    public Stream<HistoryMessage> messages(View view) {
        return version.order(view).stream().filter(LogEntry::isMessage).map(record ->
                (HistoryMessage) entry(record, view));
    }

    @Override
    public Stream<HistoryEntry> entries(View view) {
        return version.order(view).stream().map(record -> entry(record, view));
    }

    @Override
    public Optional<HistoryMessage> message(View view, String id) {
        return record(view, id).map(record -> (HistoryMessage) entry(record, view));
    }

    @Override
    public boolean contains(View view, String id) {
        return record(view, id).isPresent();
    }

    private Optional<LogEntry> record(View view, String id) {
        LogEntry record = version.records.get(LogEntry.key(Topic.HISTORY, Keys.suffix(id, false)));
        if (view == View.NATIVE && (record == null || record.source() == Source.SNAPSHOT)) {
            record = version.records.get(LogEntry.key(Topic.SET_ASIDE, Keys.suffix(id, false)));
        }
        return Optional.ofNullable(record);
    }

    @Override
    public Optional<HistoryNote> note(String id) {
        return noteRecord(id).map(record -> (HistoryNote) entry(record, View.NATIVE));
    }

    private Optional<LogEntry> noteRecord(String id) {
        return Optional.ofNullable(version.records.get(LogEntry.key(Topic.SET_ASIDE, Keys.suffix(id, true))));
    }

    @Override
    public MessagePage page(View view, @Nullable String before, int size, boolean notes) {
        RecordPage page = records(view, before, size, notes);
        return new MessagePage(
                page.records().stream().map(record -> entry(record, view)).toList(), page.older());
    }

    @Override
    public ItemPage items(View view, @Nullable String before, int size, boolean notes) {
        RecordPage page = records(view, before, size, notes);
        return new ItemPage(
                page.records().stream().map(record -> item(record, view)).toList(), page.older());
    }

    private record RecordPage(
            List<LogEntry> records, @Nullable String older) {}

    private RecordPage records(View view, @Nullable String before, int size, boolean notes) {
        if (size < 1) {
            throw new WrongInput("a page holds at least one message");
        }
        List<LogEntry> order = version.order(view);
        int end = before == null ? order.size() : indexOf(order, view, before);
        int start = end;
        for (int taken = 0; start > 0 && taken < size; ) {
            taken += order.get(--start).isMessage() ? 1 : 0;
        }
        boolean first = order.subList(0, start).stream().noneMatch(LogEntry::isMessage);
        List<LogEntry> records = order.subList(first ? 0 : start, end).stream()
                .filter(record -> notes || record.isMessage())
                .toList();
        return new RecordPage(records, first ? null : cursor(order.get(start), view));
    }

    @Override
    public String cursorAt(View view, int index) {
        return cursor(
                version.order(view).stream()
                        .filter(LogEntry::isMessage)
                        .skip(index)
                        .findFirst()
                        .orElseThrow(IllegalArgumentException::new),
                view);
    }

    private static String cursor(LogEntry record, View view) {
        return section(record, view) + "." + record.position() + "."
                + Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(record.id().getBytes(UTF_8));
    }

    /**
     * Returns the index of the message that a paging cursor names. If that message is gone, it returns the index of the
     * snapshot message that replaced it, or else of the place where it was.
     */
    private int indexOf(List<LogEntry> order, View view, String cursor) {
        Matcher parts = CURSOR.matcher(cursor);
        // No bytes have a base64 of such a length.
        if (!parts.matches() || parts.group(3).length() % 4 == 1) {
            throw new WrongInput("the cursor is not one that a page gave");
        }
        int section = Integer.parseInt(parts.group(1));
        long position = Long.parseLong(parts.group(2));
        Optional<LogEntry> same = record(view, new String(Base64.getUrlDecoder().decode(parts.group(3)), UTF_8));
        Predicate<LogEntry> reached;
        if (same.isPresent()) {
            reached = same.get()::equals;
        } else if (section == SNAPSHOT_SECTION) {
            reached = record -> section(record, view) > section
                    || (section(record, view) == section && record.position() >= position);
        } else {
            reached = record -> record.nativePosition() >= position;
        }
        return IntStream.range(0, order.size())
                .filter(i -> order.get(i).isMessage() && reached.test(order.get(i)))
                .findFirst()
                .orElse(order.size());
    }

    @SuppressWarnings("EnumOrdinal") // The sources are declared in history order.
    private static int section(LogEntry record, View view) {
        return view == View.NATIVE ? 0 : record.source().ordinal();
    }

    @Override
    public Optional<byte[]> image(String sha256) {
        var bytes = new ByteArrayOutputStream();
        chunks(sha256).forEach(chunk -> bytes.writeBytes(chunk.load()));
        return bytes.size() == 0 ? Optional.empty() : Optional.of(bytes.toByteArray());
    }

    @Override
    public List<Unread<byte[]>> chunks(String sha256) {
        return Stream.iterate(0, chunk -> chunk + 1)
                .map(chunk -> version.records.get(LogEntry.contentKey(sha256, chunk)))
                .takeWhile(Objects::nonNull)
                .map(record -> new Unread<>(record.length(), () -> chunk(record)))
                .toList();
    }

    private byte[] chunk(LogEntry record) {
        ByteBuffer piece = Codec.decode(value(record.key()), Chunk.class).bytes();
        var bytes = new byte[piece.remaining()];
        piece.get(bytes);
        return bytes;
    }

    @Override
    public <R extends TableRow> Stream<R> rows(Table<R> table) {
        return version.rowKeys(Topic.of(table)).stream().map(key -> rowAt(key, table));
    }

    @Override
    public <R extends TableRow> Stream<R> rowsOfTurns(Table<R> table, Collection<String> turnIds) {
        List<String> starts = turnIds.stream()
                .map(turnId -> LogEntry.key(Topic.of(table), Excerpt.clean("/" + turnId + "/")))
                .toList();
        return version.rowKeys(Topic.of(table)).stream()
                .filter(key -> starts.stream().anyMatch((key + "/")::startsWith))
                .map(key -> rowAt(key, table));
    }

    @Override
    public <R extends TableRow> Optional<R> row(Table<R> table, String... key) {
        String found = LogEntry.key(Topic.of(table), key.length == 0 ? "" : Excerpt.clean("/" + String.join("/", key)));
        return version.records.containsKey(found) ? Optional.of(rowAt(found, table)) : Optional.empty();
    }

    @Override
    public Optional<CallRow> call(String callId) {
        if (callKeys == null) {
            var keys = new HashMap<String, String>();
            // A key is the topic's character, a slash, the turn's id, a slash and the call's id.
            version.rowKeys(Topic.CALLS).forEach(key -> keys.putIfAbsent(key.substring(key.indexOf('/', 2) + 1), key));
            callKeys = keys;
        }
        return Optional.ofNullable(callKeys.get(Excerpt.clean(callId))).map(key -> rowAt(key, Table.CALLS));
    }

    @Override
    public Function<MessagePart.ToolPart, Optional<CallRow>> savedCalls(HistoryMessage saved) {
        return new SavedCalls(this, saved);
    }
}
