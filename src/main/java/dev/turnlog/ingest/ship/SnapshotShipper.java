package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.SnapshotFile;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.records.ShipperMemory.FormerSnapshot;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.ccweb.Snapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Ships a snapshot file, unless the same or a newer version has already been sent for its thread. */
final class SnapshotShipper {
    private static final long SETTLED_MICROS = 2_000_000;

    private final ShipContext context;
    private final boolean following;

    /** What each file held when it was last read. */
    private final Map<Path, FormerSnapshot> onDisk = new HashMap<>();

    private final Map<String, SnapshotVersion> lastSent = new HashMap<>();

    /** The saves in the topic, of each thread with one that awaits its receipt. A save may be refused, so none goes before a newer is accepted. */
    private final Map<String, Set<SnapshotVersion>> former = new LinkedHashMap<>();

    SnapshotShipper(ShipContext context, boolean following) {
        this.context = context;
        this.following = following;
        context.receipts.snapshotListener = this::deleteBefore;
    }

    void ship(SourceFile found) throws IOException {
        onDisk.remove(found.path());
        var masks = new HashMap<String, Long>();
        try (SnapshotFile file = SnapshotFile.read(
                found, context.masking.masker(), (rule, offset, secret) -> masks.merge(rule, 1L, Long::sum))) {
            Snapshot snapshot;
            try {
                snapshot = file.skim().orElse(null);
            } catch (RefusedFile e) {
                unreadable(found, file, e);
                return;
            }
            context.accepted(found);
            String threadId = snapshot == null ? null : snapshot.threadId();
            if (snapshot == null) {
                context.report.notSnapshots.increment();
            } else if (Formats.of(snapshot.agent()).isEmpty()) {
                context.report.otherAgents.increment();
            } else if (threadId == null) {
                context.report.withoutThread.increment();
            } else if (context.privacy.keeps(snapshot, threadId)) {
                context.withheld.add(threadId, found);
            } else {
                SnapshotVersion version = file.version(snapshot);
                onDisk.put(found.path(), new FormerSnapshot(threadId, version));
                if (!context.skips(threadId, extent -> extent.covers(version))) {
                    context.report.snapshots.increment();
                    context.reportOrigin(threadId, found);
                    context.masking.add(send(threadId, file, version) ? masks : Map.of());
                }
            }
        }
    }

    private void unreadable(SourceFile found, SnapshotFile file, RefusedFile cause) throws IOException {
        if (following && Math.abs(System.currentTimeMillis() * 1000 - found.modified()) < SETTLED_MICROS) {
            context.retry(found);
        } else {
            context.refuse(
                    found,
                    null,
                    RefusedFile.cause(cause),
                    found.size() <= DeadLetter.KEPT_BYTES ? file.chunk(0) : null);
        }
    }

    private boolean send(String threadId, SnapshotFile file, SnapshotVersion version) throws IOException {
        SnapshotVersion accepted =
                context.receipts.get(Keys.snapshotReceipt(threadId)) instanceof SnapshotVersion known ? known : null;
        if ((accepted != null && accepted.compareTo(version) >= 0) || version.equals(lastSent.get(threadId))) {
            return false;
        }
        file.chunks(threadId, version, context::send);
        lastSent.put(threadId, version);
        Stream.of(accepted, version).filter(Objects::nonNull).forEach(save -> noteFormer(threadId, save));
        return true;
    }

    private void noteFormer(String threadId, SnapshotVersion version) {
        former.computeIfAbsent(threadId, id -> new HashSet<>()).add(version);
    }

    private void deleteBefore(String threadId, SnapshotVersion accepted) {
        former.computeIfPresent(threadId, (id, versions) -> {
            List<SnapshotVersion> replaced = versions.stream()
                    .filter(version -> version.compareTo(accepted) < 0)
                    .toList();
            replaced.stream()
                    .flatMap(version -> version.keys(threadId).stream())
                    .forEach(key -> context.uplink.post(Topic.SNAPSHOTS, key, null));
            replaced.forEach(versions::remove);
            return versions.isEmpty() || versions.equals(Set.of(accepted)) ? null : versions;
        });
    }

    /** Has these threads' files sent again when they are next read. */
    void forget(Predicate<String> threads) {
        lastSent.keySet().removeIf(threads);
    }

    void removed(Path file) {
        onDisk.remove(file);
    }

    Optional<SnapshotVersion> newestOnDisk(String threadId) {
        return onDisk.values().stream()
                .filter(save -> save.threadId().equals(threadId))
                .map(FormerSnapshot::version)
                .max(Comparator.naturalOrder());
    }

    List<FormerSnapshot> save() {
        return former.entrySet().stream()
                .sorted(Comparator.comparing(thread -> thread.getValue().size() == 1))
                .flatMap(thread ->
                        thread.getValue().stream().map(version -> new FormerSnapshot(thread.getKey(), version)))
                .limit(ShipperMemory.MOST)
                .toList();
    }

    void restore(List<FormerSnapshot> saves) {
        saves.forEach(save -> noteFormer(save.threadId(), save.version()));
    }
}
