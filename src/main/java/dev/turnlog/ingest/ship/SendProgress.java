package dev.turnlog.ingest.ship;

import dev.turnlog.records.FileState;
import dev.turnlog.records.Generation;
import java.util.List;

/** How far one generation of a rollout has been sent, and how far its receipts say the topology has accepted it. */
final class SendProgress {
    final Generation generation;
    long offset;
    long checksum;
    boolean atEnd;
    long accepted;
    long stalls;
    List<FileState> files = List.of();

    SendProgress(Generation generation) {
        this.generation = generation;
    }

    long inFlight() {
        return Math.max(0, offset - accepted);
    }
}
