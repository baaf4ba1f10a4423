package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Catalog;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.Found;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Courier;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Ships single rollouts when it is told to. Its ranges are a shipper's on the same host, so both may run. */
public final class FileShipper implements Closeable {
    private final Cluster cluster;
    private final Path home;
    private final Courier courier;
    private final Catalog catalog = new Catalog();
    private final Map<Path, Found> shipped = new HashMap<>();
    private Dock dock;
    private Rollouts rollouts;

    public FileShipper(Cluster cluster, Path home) {
        this.cluster = cluster;
        this.home = home;
        this.courier = new Courier(cluster, false);
        this.dock = newDock();
        this.rollouts = new Rollouts(dock, catalog);
    }

    private Dock newDock() {
        var receipts =
                new Receipts(cluster, id -> !catalog.copies(id).isEmpty(), new Pace(Long.MAX_VALUE, System::nanoTime));
        return new Dock(
                Shipper.machineName(),
                courier.errand(),
                receipts,
                cluster.settings().without(),
                line -> {});
    }

    /** After a failure nobody knows what was stored, so all goes on from the receipts. */
    private void recover() {
        if (dock.courier.hasFailed()) {
            rollouts.close();
            dock.receipts.close();
            shipped.clear();
            dock = newDock();
            rollouts = new Rollouts(dock, catalog);
        }
    }

    /** Returns once the broker has the file as it is now. A file that does not exist yet is left for later. */
    public synchronized void ship(Path rollout) throws IOException {
        recover();
        Found found = Files.exists(rollout) ? Found.of(Found.Kind.ROLLOUT, home, rollout) : null;
        dock.dueRetries().forEach(file -> shipped.remove(file.path()));
        if (found == null || found.equals(shipped.get(rollout))) {
            return;
        }
        if (!shipped.containsKey(rollout)) {
            // What it inherits from, and what has been shipped of it before.
            new Folders(List.of(home.toString()), List.of()).walk(catalog::add);
            dock.receipts.catchUp();
        }
        dock.receipts.poll(Duration.ZERO);
        rollouts.rewind(dock.receipts.takeRewound());
        rollouts.changed(found);
        while (rollouts.hasBacklog()) {
            rollouts.sendLive();
            rollouts.sendBacklog();
        }
        dock.courier.flush();
        shipped.put(rollout, found);
    }

    public synchronized void shipTitle(String threadId) throws IOException {
        recover();
        JsonLines.titles(home.resolve("session_index.jsonl"), dock.host, letter -> {}).stream()
                .filter(title -> title.threadId().equals(threadId))
                .forEach(dock::sendTitle);
        dock.courier.flush();
    }

    @Override
    public synchronized void close() {
        rollouts.close();
        dock.receipts.close();
        courier.close();
    }
}
