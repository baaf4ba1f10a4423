package dev.turnlog.ingest.ship;

import dev.turnlog.records.Ancestry;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.support.Records;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the receipts in the {@code files} topic, which say what the topology has accepted, and compares them with what
 * this shipper has sent. A shipper resumes from the receipts and keeps no checkpoint of its own, since a checkpoint
 * could claim data that a broker has since lost.
 */
final class Receipts implements Uplink.Listener {
    /**
     * Past this many, receipts for threads with no file on this host are ignored. They would only save a resend if such
     * a file were copied here.
     */
    private static final int FOREIGN_THREADS = 20_000;

    private final Uplink uplink;
    private final String host;
    private final Map<Ancestry.Segment, Ancestry.Segment> segments = new HashMap<>();
    private final Predicate<String> isLocal;
    private final BacklogThrottle throttle;
    private final Map<String, List<SendProgress>> sentByThread = new HashMap<>();
    private final NavigableMap<String, Receipt> others = new TreeMap<>();

    /** The threads that a gateway does not take. */
    private final Set<String> refused = new HashSet<>();

    private boolean hasStartedOver;

    private final Set<String> rewound = new HashSet<>();
    private final Map<String, Receipt.FileQuestion> questions = new HashMap<>();
    final ErasureNews erasures = new ErasureNews();

    /** Hears of each snapshot that the processors have accepted, with its thread. */
    BiConsumer<String, SnapshotVersion> snapshotListener = (threadId, version) -> {};

    /** Hears of each thread that a gateway has refused as another sender's. */
    Consumer<String> refusalListener = threadId -> {};

    Receipts(Uplink uplink, String host, Predicate<String> isLocal, BacklogThrottle throttle) {
        this.uplink = uplink;
        this.host = host;
        this.throttle = throttle;
        this.isLocal = isLocal;
    }

    void catchUp() {
        uplink.catchUp(this);
    }

    void poll(Duration wait, boolean isAwaited) {
        uplink.poll(wait, isAwaited, this);
    }

    @Override
    public void received(String key, @Nullable Receipt receipt) {
        String threadId = Keys.threadOf(key);
        if (receipt == null) {
            withdraw(threadId, key);
            return;
        }
        if (receipt instanceof SnapshotVersion version) {
            snapshotListener.accept(threadId, version);
        }
        if (receipt instanceof ErasureNotice notice) {
            erasures.take(ErasureNotice.subjectOf(key), notice);
            if (notice.kind() == ErasureNotice.Kind.RETURNED) {
                refused.remove(threadId);
                others.remove(Receipt.OriginReceipt.key(threadId, host));
            }
            if (notice.kind() != ErasureNotice.Kind.EXPIRED) {
                rewound.add(threadId);
            }
        } else if (receipt instanceof Receipt.FileQuestion question) {
            questions.put(threadId, question);
        } else if (receipt instanceof Receipt.FileProgress file) {
            throttle.heard();
            if (sentByThread.size() < FOREIGN_THREADS
                    || sentByThread.containsKey(threadId)
                    || isLocal.test(file.generation().rolloutId())) {
                accept(threadId, file);
            }
        } else if (receipt instanceof Receipt.OriginReceipt origin
                ? origin.host().equals(host)
                : others.size() < FOREIGN_THREADS || others.containsKey(key) || isLocal.test(threadId)) {
            others.put(key, receipt);
        }
    }

    @Override
    public void refused(String threadId, boolean isErased) {
        of(threadId).forEach(progress -> takeBack(threadId, progress));
        others.subMap(threadId + "/", threadId + "0").clear();
        if (refused.add(threadId) && !isErased) {
            refusalListener.accept(threadId);
        }
    }

    boolean isRefused(String threadId) {
        return refused.contains(threadId);
    }

    @Override
    public void startOver() {
        sentByThread.forEach((threadId, all) -> all.forEach(progress -> takeBack(threadId, progress)));
        others.clear();
        refused.clear();
        hasStartedOver = true;
    }

    /** Whether all receipts have been replaced since the last call. */
    boolean takeStartOver() {
        boolean had = hasStartedOver;
        hasStartedOver = false;
        return had;
    }

    /** An erased thread is to be sent again from its start. */
    private void withdraw(String threadId, String key) {
        others.remove(key);
        for (SendProgress progress : of(threadId)) {
            if (key.equals(threadId + "/" + progress.generation.id())) {
                takeBack(threadId, progress);
            }
        }
    }

    private void takeBack(String threadId, SendProgress progress) {
        progress.stalls = -1;
        accept(threadId, new Receipt.FileProgress(threadId, progress.generation, 0, 0, false, 0, List.of()));
    }

    private void accept(String threadId, Receipt.FileProgress receipt) {
        SendProgress progress = of(threadId, receipt.generation());
        long before = progress.inFlight();
        boolean stalled = receipt.stalls() > progress.stalls;
        boolean behind = receipt.offset() >= progress.offset;
        if (stalled || (behind && receipt.checksum() != progress.checksum)) {
            rewound.add(threadId);
        }
        if (stalled || behind) {
            progress.atEnd = receipt.atEnd() || (progress.atEnd && receipt.offset() == progress.offset && !stalled);
            progress.offset = receipt.offset();
            progress.checksum = receipt.checksum();
            progress.files = receipt.files();
        }
        progress.accepted = receipt.offset();
        progress.stalls = receipt.stalls();
        throttle.accepted(progress, before - progress.inFlight());
    }

    /**
     * Returns the threads whose receipts have disagreed with what this shipper sent, since the last call. Their files
     * must be compared with the receipts again.
     */
    Set<String> takeRewound() {
        Set<String> threads = Set.copyOf(rewound);
        rewound.clear();
        return threads;
    }

    /** The questions that have come since the last call, by thread. */
    Map<String, Receipt.FileQuestion> takeQuestions() {
        Map<String, Receipt.FileQuestion> taken = Map.copyOf(questions);
        questions.clear();
        return taken;
    }

    /** How much there was of an expired thread. It is empty for any other thread. */
    Optional<Extent> expiredExtent(String threadId) {
        return erasures.noticeOf(threadId)
                .filter(notice -> notice.kind() == ErasureNotice.Kind.EXPIRED)
                .map(notice -> {
                    var known = new ArrayList<Receipt>(List.of(notice));
                    Optional.ofNullable(get(Keys.snapshotReceipt(threadId))).ifPresent(known::add);
                    of(threadId)
                            .forEach(sent -> known.add(new Receipt.FileProgress(
                                    threadId, sent.generation, sent.accepted, 0, false, 0, List.of())));
                    return Extent.of(known, 0);
                });
    }

    SendProgress of(String threadId, Generation generation) {
        List<SendProgress> known = sentByThread.computeIfAbsent(threadId, id -> new ArrayList<>(1));
        return known.stream()
                .filter(progress -> sameReading(progress, generation)
                        && progress.generation.owner().equals(generation.owner())
                        && progress.generation.copy().equals(generation.copy()))
                .findFirst()
                .orElseGet(() -> {
                    known.add(new SendProgress(withSharedSegments(generation)));
                    return known.get(known.size() - 1);
                });
    }

    /** Each of a thread's reverts lists all files before it, and with hundreds those lists would fill a shipper's heap. */
    private Generation withSharedSegments(Generation generation) {
        Ancestry from = generation.ancestry();
        if (from.segments().isEmpty()) {
            return generation;
        }
        List<Ancestry.Segment> shared = from.segments().stream()
                .map(segment -> segments.computeIfAbsent(segment, same -> same))
                .toList();
        return Records.with(generation, "ancestry", Records.with(from, "segments", shared));
    }

    List<SendProgress> of(String threadId) {
        return sentByThread.getOrDefault(threadId, List.of());
    }

    private static boolean sameReading(SendProgress progress, Generation generation) {
        return Generation.ORDER.compare(progress.generation, generation) == 0;
    }

    void sent(SendProgress progress, RolloutRange range, long checksum, boolean live) {
        long before = progress.inFlight();
        progress.offset = range.end();
        progress.checksum = checksum;
        progress.atEnd = range.atEnd();
        progress.files = List.of(range.file());
        throttle.sent(progress, progress.inFlight() - before, live);
    }

    @Nullable
    Receipt get(String key) {
        return others.get(key);
    }

    void expect(String key, Receipt receipt) {
        others.put(key, receipt);
    }
}
