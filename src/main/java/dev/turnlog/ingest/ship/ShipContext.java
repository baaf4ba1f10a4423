package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Privacy;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.ingest.files.ReadPlanner;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Input;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotChunk;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the shippers of rollouts, snapshots and prompts share: the uplink, the receipts, the
 * counters, and the handling of files that cannot be read.
 */
final class ShipContext {
    private static final long RETRY_NANOS = Duration.ofSeconds(2).toNanos();

    final String host;
    final Uplink uplink;
    final Catalog catalog;
    final ReadPlanner planner;
    final Privacy privacy;
    final Withheld withheld = new Withheld();
    final Receipts receipts;
    final ShipReport report = new ShipReport();
    final Masking masking;
    final Refusals refusals = new Refusals();
    private final Set<String> without;
    final Shipper.Observer observer;

    private final Map<Path, Retry> retries = new LinkedHashMap<>();

    private record Retry(SourceFile file, long due) {}

    ShipContext(
            Uplink uplink,
            String host,
            Catalog catalog,
            PrivatePlaces places,
            BacklogThrottle throttle,
            Shipper.Observer observer) {
        this.uplink = uplink;
        this.host = host;
        this.catalog = catalog;
        this.observer = observer;
        this.without = Set.copyOf(uplink.leftOut());
        this.masking = new Masking(uplink.masker(), report);
        this.planner = new ReadPlanner(catalog, masking::masker, places);
        this.privacy = new Privacy(places, catalog, planner);
        this.receipts = new Receipts(uplink, host, id -> !catalog.copies(id).isEmpty(), throttle);
        receipts.refusalListener = threadId -> {
            report.ofOthers.add(threadId);
            observer.skipped("thread " + threadId, "another sender shipped it first, for another owner");
        };
    }

    /** Whether a thread is erased, expired or refused. Its title and its dead letters are then not sent. */
    boolean isAway(String threadId) {
        return isBarred(threadId) || receipts.erasures.noticeOf(threadId).isPresent();
    }

    private boolean isBarred(String threadId) {
        return without.contains(threadId) || receipts.isRefused(threadId);
    }

    /** Whether a file must not be sent, because its thread is erased, or has expired and not grown since. */
    boolean skips(String threadId, Predicate<Extent> hadIt) {
        return isBarred(threadId)
                || (isAway(threadId)
                        && receipts.expiredExtent(threadId).map(hadIt::test).orElse(true));
    }

    boolean skipsPrompt(String threadId, long seconds) {
        return isBarred(threadId)
                || receipts.erasures
                        .noticeOf(threadId)
                        .filter(notice -> notice.takesPromptOf(seconds))
                        .isPresent();
    }

    /** Whether a transcript stays on this host. */
    boolean keeps(ReadPlan plan, boolean hasOnlyGrown) throws IOException {
        String threadId = plan.threadId();
        if (!privacy.keeps(plan, hasOnlyGrown)) {
            withheld.release(threadId);
            return false;
        }
        if (receipts.of(threadId).stream().anyMatch(sent -> sent.offset > 0) && report.partlyKeptBack.add(threadId)) {
            observer.warn("thread " + threadId
                    + " is kept back from now on. What was shipped of it stays, until `turnlog erase " + threadId
                    + "`");
        }
        return true;
    }

    /** Whether a title or a prompt stays. If its thread is not known yet, its file is read again once that ships. */
    boolean keeps(String threadId, SourceFile file) {
        boolean stays = privacy.of(threadId) != Privacy.Verdict.SHIPS;
        if (stays) {
            withheld.add(threadId, file);
        }
        return stays;
    }

    /**
     * Says whose a thread is, unless the set knows. A range alone makes an origin with no labels. Of several homes that have the thread,
     * the one that was reported keeps it.
     */
    void reportOrigin(String threadId, SourceFile file) {
        String key = Receipt.OriginReceipt.key(threadId, host);
        Attribution known = receipts.get(key) instanceof Receipt.OriginReceipt origin
                ? origin.attribution()
                : file.kind() == SourceFile.Kind.ROLLOUT ? Attribution.NONE : null;
        List<SourceFile> homes =
                catalog.ofThread(threadId).stream().map(TranscriptFile::found).toList();
        boolean isSnapshotBesideTranscript = file.kind() == SourceFile.Kind.SNAPSHOT && !homes.isEmpty();
        if (isSnapshotBesideTranscript
                || (known != null
                        && Stream.concat(Stream.of(file), homes.stream())
                                .anyMatch(any -> uplink.attributed(any.root().labels(), 0)
                                        .saysTheSameAs(known)))) {
            return;
        }
        Attribution whose = uplink.attributed(
                file.root().labels(), Math.max(System.currentTimeMillis(), known == null ? 0 : known.version() + 1));
        send(new OriginReport(threadId, host, file.shownPath(), whose, null));
        receipts.expect(key, new Receipt.OriginReceipt(host, whose, false));
    }

    void send(Input input) {
        observer.sending();
        uplink.post(input);
        report.bytesSent.add(
                input instanceof RolloutRange range
                        ? range.bytes().remaining()
                        : input instanceof SnapshotChunk chunk ? chunk.bytes().remaining() : 0);
        report.lastSentAt = System.currentTimeMillis();
    }

    void sendTitle(Title title) {
        if (!isAway(title.threadId()) && !title.receipt().equals(receipts.get(title.receiptKey()))) {
            send(title);
            receipts.expect(title.receiptKey(), title.receipt());
        }
    }

    void deadLetter(DeadLetter letter) {
        // What cannot be read may be of any place.
        if (!receipts.erasures.isDropped(letter) && !privacy.hasPlaces()) {
            ByteBuffer bytes = letter.bytes();
            uplink.post(Topic.DEAD_LETTERS, letter.key(), bytes == null ? letter : letter.withBytes(masked(bytes)));
        }
        report.refused.increment();
        observer.skipped(letter.path() + (letter.offset() > 0 ? ", byte " + letter.offset() : ""), letter.cause());
    }

    private ByteBuffer masked(ByteBuffer bytes) {
        byte[] all = new byte[bytes.remaining()];
        bytes.duplicate().get(all);
        return ByteBuffer.wrap(masking.masker().mask(all, masking));
    }

    /** Reports a file or a folder that could not be read, or whose content is refused. */
    void failed(SourceFile file, @Nullable String threadId, IOException failure) {
        String cause = RefusedFile.cause(failure);
        boolean isNew = RefusedFile.isUnreadable(failure) && refusals.addUnreadable(file.path(), cause);
        // A dead letter would outlast the mending of what is only missing or locked.
        if (!(failure instanceof NoSuchFileException || failure instanceof AccessDeniedException)) {
            refuse(file, threadId, cause, null);
        } else if (isNew) {
            observer.skipped(file.shownPath(), cause);
        }
    }

    /** Sends a dead letter for a whole file, unless the file was last refused for the same cause. */
    void refuse(SourceFile file, @Nullable String threadId, String cause, @Nullable ByteBuffer bytes) {
        var letter = new DeadLetter(threadId, null, host, file.shownPath(), 0, file.size(), cause, bytes);
        Refusals.Refusal before = refusals.add(letter).orElse(null);
        if (before != null && !before.key().equals(letter.key())) {
            uplink.post(Topic.DEAD_LETTERS, before.key(), null);
        }
        if (!new Refusals.Refusal(letter.key(), cause).equals(before) && (threadId == null || !isAway(threadId))) {
            deadLetter(letter);
        }
    }

    /** Withdraws the dead letter of a file that has become readable. */
    void accepted(SourceFile file) {
        refusals.remove(host, file).ifPresent(before -> uplink.post(Topic.DEAD_LETTERS, before.key(), null));
    }

    /** Schedules a file to be read again shortly, whether or not it changes. */
    void retry(SourceFile file) {
        retries.put(file.path(), new Retry(file, System.nanoTime() + RETRY_NANOS));
    }

    boolean hasRetries() {
        return !retries.isEmpty();
    }

    List<SourceFile> dueRetries() {
        List<SourceFile> due = retries.values().stream()
                .filter(retry -> System.nanoTime() - retry.due() >= 0)
                .map(Retry::file)
                .toList();
        due.forEach(file -> retries.remove(file.path()));
        return due;
    }
}
