package dev.turnlog.engine.publish;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.turnlog.engine.store.OriginState;
import dev.turnlog.engine.store.StoreTables;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.engine.thread.RewriteSearch;
import dev.turnlog.model.OriginRow;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.FileState;
import dev.turnlog.records.Input;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Rewrite;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Labels;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the rows that say which hosts have shipped a thread. Taking a record twice, or an older one later, changes nothing. So a rebuild
 * needs no rows of its own, and cannot change who was first.
 */
public record Origins(OpenThread thread) {
    /** So many fit one record. */
    private static final int LISTED_REWRITES = 500;

    /** Takes any input, with the time that the broker gave it. */
    public void note(Input input, long timestamp) {
        String host = input.fromHost().map(Excerpt::cut).orElse(null);
        if (host == null) {
            return;
        }
        OriginState origin = requireNonNullElseGet(thread.rows.get(StoreTables.ORIGINS, host), OriginState::new);
        origin.host = host;
        boolean hasChanged = input instanceof OriginReport report
                ? take(report, origin)
                : takePath(((RolloutRange) input).file(), origin);
        long seenAt =
                input instanceof OriginReport report ? requireNonNullElse(report.firstSeenAt(), timestamp) : timestamp;
        if (seenAt < origin.firstSeenAt) {
            origin.firstSeenAt = seenAt;
            origin.isFirst = origin.isFirst || displacesFirst(origin);
            hasChanged = true;
        }
        if (hasChanged) {
            publish(origin);
        }
    }

    /** A report is always answered, since its sender lacks the receipt. */
    private static boolean take(OriginReport report, OriginState origin) {
        origin.path = origin.path == null ? Excerpt.cut(report.path()) : origin.path;
        if (report.attribution().version() > origin.attribution.version()) {
            origin.attribution = report.attribution();
        }
        return true;
    }

    private static boolean takePath(FileState file, OriginState origin) {
        String path = Excerpt.cut(file.sighting().path(), Excerpt.CHARS);
        if (path.isEmpty()
                || file.modified() < origin.pathModified
                || (path.equals(origin.path) && origin.pathModified > 0)) {
            return false;
        }
        origin.path = path;
        origin.pathModified = Math.max(1, file.modified());
        return true;
    }

    private boolean displacesFirst(OriginState rival) {
        var first = new ArrayList<String>(1);
        if (thread.isStored()) {
            thread.rows.scanText(
                    StoreTables.ORIGINS, "", "0", (key, other) -> !(other.isFirst && first.add(other.host)));
        }
        OriginState former = first.isEmpty() ? null : thread.rows.get(StoreTables.ORIGINS, first.get(0));
        if (former != null && former.firstSeenAt <= rival.firstSeenAt) {
            return false;
        }
        if (former != null) {
            former.isFirst = false;
            publish(former);
        }
        return true;
    }

    /** Brings each host's list of rewrites up to date. */
    void noteRewrites() {
        List<Rewrite> all = new RewriteSearch(thread).rewrites();
        thread.state.generations.stream()
                .map(id -> Excerpt.cut(thread.brief(id).generation.owner(), Excerpt.CHARS))
                .distinct()
                .forEach(host -> {
                    OriginState origin = thread.rows.get(StoreTables.ORIGINS, host);
                    String own = Rewrite.toJson(all.stream()
                            .filter(rewrite -> rewrite.host().equals(host))
                            .limit(LISTED_REWRITES)
                            .toList());
                    if (origin != null && !origin.rewrites.equals(own)) {
                        origin.rewrites = own;
                        publish(origin);
                    }
                });
    }

    private void publish(OriginState origin) {
        Attribution whose = origin.attribution;
        thread.rows.put(StoreTables.ORIGINS, origin.host, origin);
        new Ledger(thread)
                .sendRow(
                        Topic.ORIGINS,
                        new OriginRow(
                                thread.id,
                                origin.host,
                                origin.path,
                                whose.owner(),
                                Labels.toJson(whose.labels()),
                                whose.shippedBy(),
                                Instant.ofEpochMilli(origin.firstSeenAt),
                                origin.isFirst,
                                origin.rewrites));
        thread.send(
                Topic.RECEIPTS,
                Receipt.OriginReceipt.key(thread.id, origin.host),
                new Receipt.OriginReceipt(origin.host, whose, origin.isFirst));
    }
}
