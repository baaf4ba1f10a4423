package dev.turnlog.ingest.ship;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.records.Chunk;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.HostRecord.PromptMark;
import dev.turnlog.records.Prompt;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.SourceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Ships an agent's list of the prompts that the user typed. The agent trims that file from the front,
 * which shifts every offset, so an entry is identified by a hash of its content.
 */
final class PromptShipper {
    private final ShipContext context;
    private final Map<String, PromptMark> storedMarks;
    private final Map<Path, LastPrompt> marks = new HashMap<>();

    /** By file, the threads whose entries were passed over and are now to be sent. */
    private final Map<Path, Set<String>> owed = new HashMap<>();

    private final boolean leavesMarks;

    /**
     * The id of the last entry shipped, and the offset of the first entry with the same timestamp. Identical entries
     * within one second are numbered, so reading must resume from that offset to get the same ids.
     */
    private record LastPrompt(String id, long from) {}

    private record PromptEntry(LastPrompt mark, String threadId, long seconds, String text) {}

    /** A mark would make the next process pass over what was kept back, and a host that is done has no next process. */
    PromptShipper(ShipContext context, Map<String, PromptMark> storedMarks, boolean isFinal) {
        this.leavesMarks = !isFinal && !context.privacy.hasPlaces();
        this.context = context;
        this.storedMarks = storedMarks;
    }

    /** Has every entry sent again. It keeps its key, and so replaces what was sent under other rules for secrets. */
    void forget() {
        marks.clear();
        storedMarks.clear();
    }

    void owe(Path file, Set<String> threadIds) {
        owed.computeIfAbsent(file, path -> new HashSet<>()).addAll(threadIds);
    }

    void ship(SourceFile found) throws IOException {
        Path file = found.path();
        String key = "prompts/" + Hashes.uuid(context.host, found.shownPath());

        PromptMark stored = storedMarks.getOrDefault(key, new PromptMark("", ""));
        LastPrompt before = marks.getOrDefault(file, new LastPrompt(stored.promptId(), 0));
        LastPrompt mark = before.from() < found.size() ? find(found, before) : null;
        if (mark == null && before.from() > 0) {
            mark = find(found, new LastPrompt(before.id(), 0));
        }
        String lastShipped = mark == null ? null : mark.id();
        var isNew = new AtomicBoolean(mark == null);
        read(found, mark == null ? 0 : mark.from(), context::deadLetter, entry -> {
            if (isNew.get()) {
                send(entry, found);
            }
            isNew.compareAndSet(false, entry.mark().id().equals(lastShipped));
            marks.put(file, entry.mark());
        });
        boolean resent = resendReturned(found, stored);
        Set<String> released = owed.remove(file);
        if (released != null) {
            resend(found, released::contains);
        }
        LastPrompt after = marks.getOrDefault(file, before);
        if (resent || !after.id().equals(before.id())) {
            context.uplink.flush();
            var reached = new PromptMark(after.id(), context.receipts.erasures.returns());
            storedMarks.put(key, reached);
            if (leavesMarks) {
                context.uplink.post(Topic.HOSTS, key, reached);
            }
        }
    }

    /** Sends the entries of the threads that have returned from an erasure, unless that was done since the last one did. */
    private boolean resendReturned(SourceFile file, PromptMark stored) throws IOException {
        ErasureNews erasures = context.receipts.erasures;
        String returns = erasures.returns();
        if (returns.isEmpty() || returns.equals(stored.resent())) {
            return false;
        }
        resend(file, erasures::hasReturned);
        return true;
    }

    private void resend(SourceFile file, Predicate<String> threads) throws IOException {
        read(file, 0, letter -> {}, entry -> {
            if (threads.test(entry.threadId())) {
                send(entry, file);
            }
        });
    }

    private @Nullable LastPrompt find(SourceFile file, LastPrompt wanted) throws IOException {
        var found = new AtomicReference<@Nullable LastPrompt>();
        read(file, wanted.from(), letter -> {}, entry -> {
            if (entry.mark().id().equals(wanted.id())) {
                found.compareAndSet(null, entry.mark());
            }
        });
        return found.get();
    }

    private void read(SourceFile file, long from, Consumer<DeadLetter> refused, Consumer<PromptEntry> visitor)
            throws IOException {
        Layout.ListFile fields = file.listFields();
        JsonLines.read(
                file.path(),
                from,
                context.host,
                new JsonLines.Visitor() {
                    private final Map<String, Integer> repeats = new HashMap<>();
                    private long second = Long.MIN_VALUE;
                    private long secondStart;

                    @Override
                    public void entry(JsonNode entry, long start) {
                        String threadId = JsonLines.threadId(entry, fields.threadField());
                        if (!entry.path(fields.textField()).isTextual()
                                || !entry.path(fields.timeField()).isNumber()) {
                            throw new Json.Refused(
                                    "an entry needs a " + fields.textField() + " and a " + fields.timeField());
                        }
                        if (entry.path(fields.timeField()).asLong() != second) {
                            second = entry.path(fields.timeField()).asLong();
                            secondStart = start;
                            repeats.clear();
                        }
                        String text = entry.path(fields.textField()).asText();
                        String hash = Hashes.uuid(threadId, Long.toString(second), text);
                        var mark = new LastPrompt(hash + "-" + repeats.merge(hash, 1, Integer::sum), secondStart);
                        visitor.accept(new PromptEntry(mark, threadId, second, text));
                    }
                },
                letter -> refused.accept(letter.at(file.shownPath())));
    }

    private void send(PromptEntry entry, SourceFile file) {
        if (context.skipsPrompt(entry.threadId(), entry.seconds()) || context.keeps(entry.threadId(), file)) {
            return;
        }
        byte[] text =
                context.masking.masker().maskText(entry.text(), context.masking).getBytes(UTF_8);
        int count = text.length / Limits.CHUNK_BYTES + 1;
        for (int index = 0; index < count; index++) {
            var prompt = new Prompt(
                    entry.mark().id(),
                    entry.threadId(),
                    entry.seconds(),
                    context.host,
                    index,
                    count,
                    Chunk.of(text, index).bytes());
            context.uplink.post(Topic.PROMPTS, prompt.key(), prompt);
        }
        context.report.prompts.increment();
    }
}
