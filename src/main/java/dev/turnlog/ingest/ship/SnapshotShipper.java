package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.RefusedFile;
import dev.turnlog.ingest.files.SnapshotFile;
import dev.turnlog.ingest.files.SourceFile;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Keys;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.rules.snapshot.Snapshot;
import java.io.IOException;
import java.util.HashMap;

/** Ships a snapshot file, unless the same or a newer version has already been sent for its thread. */
final class SnapshotShipper {
    private static final long SETTLED_MICROS = 2_000_000;

    private final ShipContext context;
    private final boolean following;

    SnapshotShipper(ShipContext context, boolean following) {
        this.context = context;
        this.following = following;
    }

    void ship(SourceFile found) throws IOException {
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
            context.accepted(found.path());
            String threadId = snapshot == null ? null : snapshot.threadId();
            if (snapshot == null) {
                context.report.notSnapshots.increment();
            } else if (!snapshot.isCodex()) {
                context.report.otherAgents.increment();
            } else if (threadId == null) {
                context.report.withoutThread.increment();
            } else if (!context.skips(threadId)) {
                context.report.snapshots.increment();
                if (send(threadId, file, file.version(snapshot))) {
                    context.masking.add(masks);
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
        SnapshotVersion before =
                context.receipts.get(Keys.snapshotReceipt(threadId)) instanceof SnapshotVersion known ? known : null;
        if (before != null && before.compareTo(version) >= 0) {
            return false;
        }
        file.chunks(threadId, version, context::send);
        context.receipts.expect(Keys.snapshotReceipt(threadId), version);
        if (before != null) {
            context.sender.retire(threadId, before);
        }
        return true;
    }
}
