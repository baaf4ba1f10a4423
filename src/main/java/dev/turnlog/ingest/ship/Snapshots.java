package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Found;
import dev.turnlog.ingest.files.RefusedFile;
import dev.turnlog.ingest.files.SnapshotFile;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.rules.snapshot.Snapshot;
import java.io.IOException;

/** Ships each save of a snapshot that is newer than its thread's. */
final class Snapshots {
    private static final long SETTLED_MICROS = 2_000_000;

    private final Dock dock;
    private final boolean following;

    Snapshots(Dock dock, boolean following) {
        this.dock = dock;
        this.following = following;
    }

    void ship(Found found) throws IOException {
        try (SnapshotFile file = SnapshotFile.read(found)) {
            Snapshot snapshot;
            try {
                snapshot = file.skim().orElse(null);
            } catch (RefusedFile e) {
                unreadable(found, file, e);
                return;
            }
            dock.accepted(found.path());
            String threadId = snapshot == null ? null : snapshot.threadId();
            if (snapshot == null) {
                dock.report.notSnapshots.increment();
            } else if (!snapshot.isCodex()) {
                dock.report.otherAgents.increment();
            } else if (threadId == null) {
                dock.report.withoutThread.increment();
            } else if (!dock.skips(threadId)) {
                dock.report.snapshots.increment();
                send(threadId, file, file.version(snapshot));
            }
        }
    }

    private void unreadable(Found found, SnapshotFile file, RefusedFile cause) throws IOException {
        if (following && Math.abs(System.currentTimeMillis() * 1000 - found.modified()) < SETTLED_MICROS) {
            dock.retry(found);
        } else {
            dock.refuse(
                    found,
                    null,
                    RefusedFile.cause(cause),
                    found.size() <= DeadLetter.KEPT_BYTES ? file.chunk(0) : null);
        }
    }

    private void send(String threadId, SnapshotFile file, SnapshotVersion version) throws IOException {
        SnapshotVersion before =
                dock.receipts.get(Keys.snapshotReceipt(threadId)) instanceof SnapshotVersion known ? known : null;
        if (before != null && before.compareTo(version) >= 0) {
            return;
        }
        file.chunks(threadId, version, dock::send);
        dock.receipts.expect(Keys.snapshotReceipt(threadId), version);
        if (before != null) {
            dock.courier.retire(threadId, before);
        }
    }
}
