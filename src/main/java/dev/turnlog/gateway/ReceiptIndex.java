package dev.turnlog.gateway;

import static java.util.Objects.requireNonNullElseGet;

import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.FileState;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Receipt.FileProgress;
import dev.turnlog.records.Receipt.OriginReceipt;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Records;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The newest receipts of all threads, by the host that each concerns. So a gateway reads them once, and a sender gets only its own. */
final class ReceiptIndex {
    private static final int PAGE_BYTES = 512 << 10;

    private final Map<String, KnownThread> threads = new HashMap<>();

    /** Each host's receipts, by their place in the topic. */
    private final Map<String, NavigableMap<Long, Held>> byHost = new HashMap<>();

    /** The length of each dead letter that an operator has dropped, by its key. */
    private final Map<String, String> droppedLetters = new HashMap<>();

    private static final class KnownThread {
        final ThreadClaims claims = new ThreadClaims();
        final Map<String, Held> receipts = new HashMap<>(4);

        @Nullable
        ErasureNotice erasure;
    }

    /**
     * @param host null if it is for all of the thread's hosts
     * @param showsInput whether it shows that the set has a file of the thread
     */
    private record Held(
            Parcel parcel,
            KnownThread thread,
            long place,
            @Nullable String host,
            boolean showsInput) {
        Collection<String> hosts() {
            return host == null ? thread.claims.hosts() : List.of(host);
        }
    }

    /** Sorts by partition, and then by offset. */
    private static long place(int partition, long offset) {
        return ((long) partition << 48) + offset;
    }

    /** A null receipt is a tombstone. */
    synchronized void take(
            String key, @Nullable Receipt receipt, byte @Nullable [] encoded, int partition, long offset) {
        if (receipt instanceof ErasureNotice notice && notice.kind() == ErasureNotice.Kind.DROPPED) {
            droppedLetters.put(ErasureNotice.subjectOf(key), notice.occasion());
            return;
        }
        KnownThread thread = threads.computeIfAbsent(Keys.threadOf(key), id -> new KnownThread());
        if (receipt instanceof OriginReceipt origin) {
            note(thread, origin);
            if (ThreadClaims.isProvisional(origin)) {
                return;
            }
        }
        if (key.equals(ErasureNotice.key(Keys.threadOf(key)))) {
            thread.erasure = receipt instanceof ErasureNotice notice ? notice : null;
        }
        Held before = thread.receipts.get(key);
        if (before != null) {
            before.hosts().forEach(host -> feedOf(host).remove(before.place));
        } else if (receipt == null) {
            return;
        }
        String host = receipt instanceof FileProgress file
                ? file.generation().owner()
                : receipt instanceof OriginReceipt origin ? origin.host() : before == null ? null : before.host;
        var held = new Held(
                new Parcel(
                        Topic.RECEIPTS,
                        key,
                        receipt instanceof FileProgress file ? withOwnFilesOnly(file, encoded) : encoded),
                thread,
                place(partition, offset),
                host,
                receipt instanceof FileProgress || receipt instanceof SnapshotVersion);
        thread.receipts.put(key, held);
        held.hosts().forEach(each -> feedOf(each).put(held.place, held));
    }

    /** Another host that ships straight to Kafka may have reported the same bytes under its own path. */
    private static byte @Nullable [] withOwnFilesOnly(FileProgress progress, byte @Nullable [] encoded) {
        List<FileState> own = progress.files().stream()
                .filter(file ->
                        file.sighting().host().equals(progress.generation().owner()))
                .toList();
        return own.size() == progress.files().size() ? encoded : Codec.encode(Records.with(progress, "files", own));
    }

    private void note(KnownThread thread, OriginReceipt origin) {
        if (thread.claims.take(origin)) {
            thread.receipts.values().stream()
                    .filter(held -> held.host == null)
                    .forEach(held -> feedOf(origin.host()).put(held.place, held));
        }
    }

    private NavigableMap<Long, Held> feedOf(String host) {
        return byHost.computeIfAbsent(host, unused -> new TreeMap<>());
    }

    record Page(List<Parcel> receipts, Cursor next, boolean more) {}

    /** The receipts of a host, for the threads that a sender may write. */
    synchronized Page after(Cursor cursor, Sender sender, String host) {
        NavigableMap<Long, Held> feed = byHost.getOrDefault(host, Collections.emptyNavigableMap());
        var receipts = new ArrayList<Parcel>();
        var offsets = new ArrayList<>(cursor.offsets());
        int bytes = 0;
        for (int partition = 0; partition < offsets.size(); partition++) {
            for (Held held : feed.subMap(place(partition, offsets.get(partition)), place(partition + 1, 0))
                    .values()) {
                if (bytes >= PAGE_BYTES) {
                    return new Page(receipts, cursor.movedTo(offsets), true);
                }
                offsets.set(partition, held.place - place(partition, 0) + 1);
                if (held.thread.claims.allow(sender)) {
                    receipts.add(held.parcel);
                    bytes += held.parcel.size();
                }
            }
        }
        return new Page(receipts, cursor.movedTo(offsets), false);
    }

    enum Right {
        ALLOWED,
        /** Nobody has shipped it. */
        UNCLAIMED,
        ANOTHERS
    }

    /** How a thread stands to a sender. */
    record Standing(Right right, @Nullable ErasureNotice erasure, Attribution recorded) {}

    /** @param claim what to note, in the same step, if the thread is unclaimed */
    synchronized Standing standing(String threadId, Sender sender, String host, @Nullable OriginReceipt claim) {
        KnownThread thread = requireNonNullElseGet(threads.get(threadId), KnownThread::new);
        Right right = thread.claims.allow(sender)
                ? Right.ALLOWED
                : thread.claims.isClaimed() || thread.receipts.values().stream().anyMatch(Held::showsInput)
                        ? Right.ANOTHERS
                        : Right.UNCLAIMED;
        if (right == Right.UNCLAIMED && claim != null) {
            threads.put(threadId, thread);
            note(thread, claim);
        }
        return new Standing(right, thread.erasure, thread.claims.recordedFor(host));
    }

    synchronized boolean isDropped(DeadLetter letter) {
        return Long.toString(letter.length()).equals(droppedLetters.get(letter.key()));
    }
}
