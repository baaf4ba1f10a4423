package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.client.HistoryReader;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.offline.OfflineHistory;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.support.Json;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Computes each thread from its files, with no Kafka in the computation, and compares it with the topics. */
public final class Verifier {
    private static final int CONTEXT_CHARS = 50;

    private final OfflineHistory files;
    private final Map<String, List<Receipt>> receipts = new HashMap<>();
    private final Set<String> erased;
    private final SortedMap<String, String> differences = new TreeMap<>();
    private final SortedMap<String, String> excused = new TreeMap<>();
    private int agreed;

    /**
     * What was found.
     *
     * @param excused threads whose history rests on input that these files no longer have
     * @param readAll whether every input could be read
     */
    public record Verdict(
            int agreed,
            SortedMap<String, String> differences,
            SortedMap<String, String> excused,
            int keptBack,
            boolean readAll) {}

    private Verifier(Cluster cluster, Folders folders, Consumer<String> notices) {
        this.files = new OfflineHistory(
                ReplyPattern.of(cluster.settings().replyPattern()), cluster.masker(), folders.privatePlaces(), notices);
        this.erased = new HashSet<>(Erasures.absent(cluster).keySet());
        erased.addAll(cluster.settings().without());
        files.addAll(folders);
        receipts.putAll(HostRecords.receiptsByThread(cluster));
        receipts.values().stream().flatMap(List::stream).forEach(receipt -> {
            if (receipt instanceof Closure closure && files.threadIds().contains(closure.threadId())) {
                files.of(closure.threadId()).closures.add(closure);
            }
        });
    }

    public static Verdict verify(Cluster cluster, Folders folders, Consumer<String> notices) {
        var verifier = new Verifier(cluster, folders, notices);
        var unseen = new TreeSet<>(verifier.files.threadIds());
        unseen.removeAll(verifier.erased);
        try (HistoryReader reader = HistoryReader.connect(cluster.connection()).with(Table.ALL)) {
            reader.forEach(published -> {
                unseen.remove(published.thread().threadId());
                verifier.compare(published);
            });
        } catch (HistoryReader.Incomplete broken) {
            broken.threadIds()
                    .forEach(id ->
                            verifier.differences.put(id, "its records in the topics do not add up to its head's sums"));
        }
        unseen.forEach(id -> verifier.files
                .read(id, computed -> true)
                .ifPresent(exists -> verifier.differences.putIfAbsent(id, "it is not in the topics")));
        return new Verdict(
                verifier.agreed,
                verifier.differences,
                verifier.excused,
                verifier.files.keptBack().size(),
                verifier.files.hasReadAll());
    }

    private void compare(Conversation published) {
        String id = published.thread().threadId();
        if (files.keptBack().contains(id)) {
            excused.put(
                    id, "it is kept back on this host, and the topics have what was shipped before or from elsewhere");
            return;
        }
        OfflineHistory.ThreadFiles local = files.of(id);
        List<Receipt> known = receipts.getOrDefault(id, List.of());
        boolean otherTitles = known.stream()
                .anyMatch(receipt -> receipt instanceof Receipt.TitleReceipt
                        && local.titles.stream()
                                .noneMatch(title -> title.receipt().equals(receipt)));
        String difference = files.read(id, Table.ALL, computed -> firstDifference(computed, published, otherTitles))
                .orElse("its files make no thread");
        String excuse = difference.isEmpty() ? null : excuse(local, known);
        if (difference.isEmpty()) {
            agreed++;
        } else if (excuse != null) {
            excused.put(id, excuse);
        } else {
            differences.put(id, difference);
        }
    }

    private static @Nullable String excuse(OfflineHistory.ThreadFiles local, List<Receipt> known) {
        for (Receipt receipt : known) {
            if (receipt instanceof SnapshotVersion version
                    && (local.snapshotVersion == null || version.compareTo(local.snapshotVersion) > 0)) {
                return "its snapshot is gone, or its file has moved on to another thread";
            }
            if (receipt instanceof Receipt.FileProgress shipped
                    && local.plans.stream().noneMatch(plan -> covers(plan, shipped))) {
                return local.plans.isEmpty()
                        ? "its files are gone, or on another host"
                        : "it rests on another copy, from "
                                + shipped.generation().owner();
            }
        }
        return null;
    }

    /** Whether a local file holds, or supersedes, what was shipped. */
    private static boolean covers(ReadPlan plan, Receipt.FileProgress shipped) {
        if (!plan.generation().rolloutId().equals(shipped.generation().rolloutId())) {
            return false;
        }
        int order = Generation.ORDER.compare(plan.generation(), shipped.generation());
        boolean fromThisFile = shipped.files().stream()
                .anyMatch(file ->
                        file.sighting().path().equals(plan.file().found().shownPath()));
        return Uncheck.get(() -> {
            // A file that was changed after it was shipped has no excuse.
            return order > 0
                    || (order == 0
                            && (fromThisFile
                                    || (plan.length() >= shipped.offset()
                                            && plan.checksum(shipped.offset()) == shipped.checksum())));
        });
    }

    /** Describes the first difference, or returns an empty text if there is none. */
    private static String firstDifference(Conversation computed, Conversation published, boolean ignoreTitle) {
        for (View view : View.values()) {
            String found = firstDifference(
                    computed.entries(view),
                    published.entries(view),
                    HistoryEntry::id,
                    entry -> json(format -> format.entry(entry)));
            if (!found.isEmpty()) {
                return Json.word(view) + " view, " + found;
            }
        }
        Function<Conversation, String> head = conversation -> {
            ObjectNode json = (ObjectNode) Json.objectIn(json(format ->
                    format.thread(conversation.thread(), conversation.thread().messageCount(), false)));
            return Json.text(ignoreTitle ? json.without("title") : json);
        };
        String ours = head.apply(computed);
        String theirs = head.apply(published);
        return ours.equals(theirs)
                ? RowComparison.firstDifference(computed, published, ignoreTitle)
                : "thread: " + where(ours, theirs);
    }

    static <T> String firstDifference(
            Stream<? extends T> ofFiles,
            Stream<? extends T> ofTopics,
            Function<T, String> key,
            Function<T, String> text) {
        Iterator<? extends T> computed = ofFiles.iterator();
        Iterator<? extends T> published = ofTopics.iterator();
        while (computed.hasNext() && published.hasNext()) {
            T ours = computed.next();
            T theirs = published.next();
            if (!ours.equals(theirs) && !text.apply(ours).equals(text.apply(theirs))) {
                return key.apply(ours) + ": " + where(text.apply(ours), text.apply(theirs));
            }
        }
        if (computed.hasNext()) {
            return "the topics lack " + key.apply(computed.next());
        }
        return published.hasNext() ? "the files lack " + key.apply(published.next()) : "";
    }

    private static String json(IOConsumer<JsonFormat> rendering) {
        var out = new ByteArrayOutputStream();
        var format = new JsonFormat(out);
        format.line(unused -> rendering.accept(format));
        return out.toString(UTF_8).strip();
    }

    private static String where(String ours, String theirs) {
        int at = Math.max(0, Arrays.mismatch(ours.toCharArray(), theirs.toCharArray()));
        UnaryOperator<String> around = text ->
                text.substring(Math.max(0, at - CONTEXT_CHARS / 2), Math.min(text.length(), at + CONTEXT_CHARS));
        return "the files give …" + around.apply(ours) + "… and the topics …" + around.apply(theirs) + "…";
    }
}
