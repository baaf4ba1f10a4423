package dev.turnlog.ingest.ship;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.Catalog;
import dev.turnlog.ingest.files.Found;
import dev.turnlog.ingest.files.Plan;
import dev.turnlog.ingest.files.Planner;
import dev.turnlog.ingest.files.RefusedFile;
import dev.turnlog.ingest.files.RolloutFile;
import dev.turnlog.support.Limits;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Schedules the rollouts. Lines appended to a file that was up to date go first; the rest is a backlog, newest first. */
final class Rollouts implements Closeable {
    private static final Comparator<Cursor> BACKLOG_ORDER = Comparator.comparingLong((Cursor cursor) -> cursor.urgency)
            .thenComparing(cursor -> cursor.file.name().plainName())
            .thenComparing(cursor -> cursor.file.found().path())
            .reversed();

    private final Dock dock;
    private final Catalog catalog;
    private final Planner planner;
    private final Resumption resumption;
    private final Map<Path, Cursor> cursors = new HashMap<>();
    private final Set<Cursor> live = new LinkedHashSet<>();
    private final TreeSet<Cursor> backlog = new TreeSet<>(BACKLOG_ORDER);
    private final Map<String, Set<Cursor>> waitingFor = new HashMap<>();
    private long changes;

    Rollouts(Dock dock, Catalog catalog) {
        this.dock = dock;
        this.catalog = catalog;
        this.planner = new Planner(catalog);
        this.resumption = new Resumption(dock.host, catalog, dock.receipts);
    }

    int count() {
        return cursors.size();
    }

    void changed(Found found) {
        RolloutFile file = catalog.add(found);
        Cursor cursor = cursors.get(found.path());
        if (cursor == null) {
            cursor = new Cursor(file);
            cursors.put(found.path(), cursor);
            dock.report.bytesFound.add(found.size());
            queue(cursor, 0);
        } else {
            dock.report.bytesFound.add(
                    Math.max(0, found.size() - cursor.file.found().size()));
            cursor.file = file;
            if (!cursor.queued && cursor.growth() >= 0 && cursor.growth() <= Limits.CHUNK_BYTES) {
                live.add(cursor);
            } else {
                queue(cursor, ++changes);
            }
        }
        Set<Cursor> waiting = waitingFor.remove(Catalog.idOf(file.name()));
        for (Cursor child : waiting == null ? Set.<Cursor>of() : waiting) {
            if (child != cursor) {
                replan(child);
            }
        }
    }

    void removed(Found found) {
        catalog.remove(found);
        Cursor cursor = cursors.remove(found.path());
        if (cursor != null) {
            live.remove(cursor);
            backlog.remove(cursor);
            reset(cursor);
            // Another form or copy may have been waiting behind this one.
            catalog.copies(Catalog.idOf(cursor.file.name()))
                    .forEach(other -> replan(cursors.get(other.found().path())));
        }
    }

    /** Compares these threads' files with the receipts again. */
    void rewind(Set<String> threadIds) {
        if (!threadIds.isEmpty()) {
            cursors.values().stream()
                    .filter(cursor -> cursor.plan() != null
                            && threadIds.contains(requireNonNull(cursor.plan()).threadId()))
                    .forEach(this::replan);
        }
    }

    private void replan(@Nullable Cursor cursor) {
        if (cursor != null && cursors.get(cursor.file.found().path()) == cursor) {
            reset(cursor);
            queue(cursor, ++changes);
        }
    }

    private void queue(Cursor cursor, long urgency) {
        live.remove(cursor);
        backlog.remove(cursor);
        cursor.urgency = urgency;
        cursor.queued = true;
        backlog.add(cursor);
    }

    void sendLive() {
        for (Cursor cursor : List.copyOf(live)) {
            live.remove(cursor);
            if (step(cursor)) {
                queue(cursor, ++changes);
            }
        }
    }

    boolean hasBacklog() {
        return !backlog.isEmpty() || !live.isEmpty();
    }

    /** Sends one range of the backlog. */
    void sendBacklog() {
        Cursor cursor = backlog.isEmpty() ? null : backlog.first();
        if (cursor != null && !step(cursor)) {
            backlog.remove(cursor);
            cursor.queued = false;
        }
    }

    /** Returns whether the file has more to send. */
    private boolean step(Cursor cursor) {
        if (catalog.hasPlainForm(cursor.file)) {
            return false;
        }
        try {
            if (cursor.open(dock.host, planner, resumption, dock::skips)) {
                dock.report.bytesDone.add(cursor.send(dock.receipts, dock::send));
            } else {
                dock.report.bytesDone.add(cursor.file.found().size());
            }
            Plan plan = cursor.plan();
            if (plan != null) {
                plan.awaited()
                        .forEach(id -> waitingFor
                                .computeIfAbsent(id, key -> new HashSet<>())
                                .add(cursor));
                dock.accepted(cursor.file.found().path());
            }
            return cursor.isBehind();
        } catch (NoSuchFileException | EOFException moved) {
            // This file, or one that it inherits from, has just been moved or replaced.
            reset(cursor);
            dock.retry(cursor.file.found());
        } catch (IOException e) {
            reset(cursor);
            dock.refuse(cursor.file.found(), cursor.file.name().threadId(), RefusedFile.cause(e), null);
        }
        return false;
    }

    private static void reset(Cursor cursor) {
        try {
            cursor.reset();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        backlog.forEach(Rollouts::reset);
    }
}
