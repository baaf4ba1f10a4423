package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.model.Failure;
import dev.turnlog.support.AwakeTime;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Ships one rollout at a time when asked, for threads that the library runs through Codex. It produces the same ranges
 * as a {@link Shipper} on this host would, so both may run at once.
 */
public final class OnDemandShipper implements Closeable {
    private final Supplier<Uplink> uplinks;
    private final SourceFile.Root home;

    private final Catalog catalog = new Catalog();
    private final Map<Path, SourceFile> shipped = new HashMap<>();
    private ShipContext context;
    private RolloutShipper rollouts;

    /** It asks for a new uplink after each failure. */
    public OnDemandShipper(Supplier<Uplink> uplinks, SourceFile.Root home) {
        this.uplinks = uplinks;
        this.home = home;
        this.context = newContext();
        this.rollouts = new RolloutShipper(context, false);
    }

    private ShipContext newContext() {
        return new ShipContext(
                uplinks.get(),
                Shipper.machineName(),
                catalog,
                PrivatePlaces.NONE,
                new BacklogThrottle(Long.MAX_VALUE, AwakeTime::nanos),
                line -> {});
    }

    /**
     * Drops all state and resumes from receipts, if what the broker holds is in doubt: after a failed send, and under new
     * rules for secrets.
     */
    private void recover() {
        if (context.masking.follow(context.uplink.masker()) || hasFailed()) {
            close();
            shipped.clear();
            context = newContext();
            rollouts = new RolloutShipper(context, false);
        }
        context.uplink.check();
    }

    private boolean hasFailed() {
        try {
            context.uplink.check();
            return false;
        } catch (Failure earlier) {
            return true;
        }
    }

    /** Returns once the broker has the file's current content. Does nothing if the file does not exist yet. */
    public synchronized void ship(Path rollout) throws IOException {
        recover();
        SourceFile found = Files.exists(rollout) ? SourceFile.of(SourceFile.Kind.ROLLOUT, home, rollout) : null;
        context.dueRetries().forEach(file -> shipped.remove(file.path()));
        if (found == null || found.equals(shipped.get(rollout))) {
            return;
        }
        if (!shipped.containsKey(rollout)) {
            // For a new file, find the files that it may inherit from, and learn how much of it was shipped before.
            Folders.of(home).walk(catalog::addTranscript);
            context.receipts.catchUp();
        }
        context.receipts.poll(Duration.ZERO, false);
        rollouts.rewind(context.receipts.takeRewound());
        rollouts.changed(found);
        while (rollouts.hasBacklog() || rollouts.hasLiveLines()) {
            rollouts.sendLive(none -> false);
            rollouts.sendBacklog();
        }
        context.uplink.flush();
        shipped.put(rollout, found);
    }

    public synchronized void shipTitle(String list, String threadId) throws IOException {
        recover();
        JsonLines.titles(
                        SourceFile.of(SourceFile.Kind.TITLES, home, home.path().resolve(list)),
                        context.host,
                        context.masking.masker(),
                        letter -> {})
                .stream()
                .filter(title -> title.threadId().equals(threadId))
                .forEach(context::sendTitle);
        context.uplink.flush();
    }

    @Override
    public synchronized void close() {
        rollouts.close();
        context.uplink.close();
    }
}
