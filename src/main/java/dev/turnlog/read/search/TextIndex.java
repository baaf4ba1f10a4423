package dev.turnlog.read.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.View;
import dev.turnlog.records.Message;
import dev.turnlog.support.Hashes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.jspecify.annotations.Nullable;

/** The text of all messages. Each part is a document, so a line in a long turn costs one. */
public final class TextIndex implements Closeable {
    private static final int HASHED_CHARS = 1 << 20;
    private static final int REMEMBERED_MESSAGES = 2000;

    private final LuceneIndex store;

    /** The hashes of the parts of messages that are still growing. */
    private final Map<String, List<Long>> growing = new LinkedHashMap<>(16, 0.75f, true);

    /** A message's searchable texts. */
    public record Searchable(
            HistoryMessage message, @Nullable String title, List<Passage> passages) {
        public static Searchable of(HistoryMessage message, HistoryThread thread) {
            var passages = new ArrayList<Passage>();
            message.parts().forEach(part -> collect(part, message.role(), passages));
            return new Searchable(message, thread.title(), passages);
        }

        private static void collect(MessagePart part, String role, List<Passage> passages) {
            if (part instanceof MessagePart.TextPart text) {
                passages.add(new Passage(role.equals(Message.USER) ? "prompt" : "reply", text.text()));
            } else if (part instanceof MessagePart.ToolPart tool) {
                // Arguments are JSON, where the n of a line break would cling to the next word.
                passages.add(new Passage(
                        "tool_input",
                        tool.name() + " " + tool.input().replace("\\n", "\n").replace("\\t", "\t")));
                passages.add(new Passage("tool_output", requireNonNullElse(tool.output(), "")));
                tool.children().forEach(child -> collect(child, role, passages));
            }
        }
    }

    public record Passage(String field, String text) {}

    public TextIndex(Path folder) throws IOException {
        store = new LuceneIndex(folder);
    }

    public void put(View view, Searchable searchable) throws IOException {
        HistoryMessage message = searchable.message();
        String key = key(message.threadId(), view, message.id());
        List<Long> hashes =
                searchable.passages().stream().map(TextIndex::version).toList();
        List<Long> before = growing.remove(key);
        if (before == null || before.size() > hashes.size()) {
            store.writer.deleteDocuments(new Term(TextSearch.MESSAGE, key));
            before = List.of();
        }
        for (int i = 0; i < hashes.size(); i++) {
            boolean known = i < before.size();
            if (!known || !before.get(i).equals(hashes.get(i))) {
                if (known) {
                    store.writer.deleteDocuments(new Term("passage", key + "/" + i));
                }
                add(view, searchable, key, i);
            }
        }
        if (message.status() == MessageStatus.RUNNING) {
            growing.put(key, hashes);
            if (growing.size() > REMEMBERED_MESSAGES) {
                growing.remove(growing.keySet().iterator().next());
            }
        }
    }

    /** Tells whether a passage has changed. It reads a slice at a time, since a text may have tens of megabytes. */
    private static long version(Passage passage) {
        long version = passage.field().hashCode();
        String text = passage.text();
        for (int from = 0; from < text.length(); from += HASHED_CHARS) {
            version = 31 * version
                    + Hashes.version(text.substring(from, Math.min(text.length(), from + HASHED_CHARS))
                            .getBytes(UTF_8));
        }
        return version;
    }

    private void add(View view, Searchable searchable, String key, int index) throws IOException {
        HistoryMessage message = searchable.message();
        Passage passage = searchable.passages().get(index);
        for (Iterator<String> pieces = Pieces.of(passage.text()).iterator(); pieces.hasNext(); ) {
            var document = new Document();
            document.add(new StringField(TextSearch.THREAD, message.threadId(), Field.Store.YES));
            document.add(new StringField(TextSearch.MESSAGE, key, Field.Store.NO));
            document.add(new StringField("passage", key + "/" + index, Field.Store.NO));
            document.add(new StoredField(TextSearch.ID, message.id()));
            document.add(new StoredField(TextSearch.KEY, requireNonNullElse(message.nativeId(), message.id())));
            document.add(new StoredField(TextSearch.VIEW, view.name()));
            document.add(new StoredField(TextSearch.FIELD, passage.field()));
            document.add(new StoredField(TextSearch.TIME, requireNonNullElse(message.timestamp(), "")));
            document.add(new StoredField(TextSearch.TITLE, TextSearch.title(searchable.title())));
            document.add(new TextField(TextSearch.TEXT, pieces.next(), Field.Store.YES));
            store.writer.addDocument(document);
        }
    }

    public void remove(String threadId, View view, String id) throws IOException {
        growing.remove(key(threadId, view, id));
        store.writer.deleteDocuments(new Term(TextSearch.MESSAGE, key(threadId, view, id)));
    }

    public void removeThread(String threadId) throws IOException {
        growing.keySet().removeIf(key -> key.startsWith(threadId + "/"));
        store.writer.deleteDocuments(new Term(TextSearch.THREAD, threadId));
    }

    static String key(String threadId, View view, String id) {
        return threadId + "/" + view + "/" + Hashes.uuid(id);
    }

    public void clear() throws IOException {
        growing.clear();
        store.writer.deleteAll();
    }

    public void refresh() throws IOException {
        store.refresh();
    }

    void purge() throws IOException {
        store.purge();
    }

    public void commit() throws IOException {
        store.writer.commit();
    }

    public List<TextSearch.Hit> search(String text, int limit) throws IOException {
        return search(text, null, limit);
    }

    List<TextSearch.Hit> search(String text, @Nullable List<String> threadIds, int limit) throws IOException {
        return store.search(searcher -> TextSearch.find(searcher, text, threadIds, limit));
    }

    /** Searches what another process last committed to an index. */
    public static List<TextSearch.Hit> searchCommitted(Path folder, String text, int limit) throws IOException {
        try (Directory directory = FSDirectory.open(folder)) {
            if (!DirectoryReader.indexExists(directory)) {
                throw new Failure("the server is still building its index; try again in a moment");
            }
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                return TextSearch.find(new IndexSearcher(reader), text, null, limit);
            }
        }
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
