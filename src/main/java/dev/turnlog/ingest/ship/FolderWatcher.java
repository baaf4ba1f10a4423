package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Notices files that appear, change or disappear. File system notifications are quick but can get lost, so it also
 * polls recently changed ("hot") files often, and rescans everything now and then.
 */
final class FolderWatcher implements Folders.Visitor, Closeable {
    private static final long HOT_NANOS = Duration.ofMinutes(5).toNanos();
    private static final long HOT_INTERVAL = Duration.ofMillis(250).toNanos();
    private static final int HOT_FILES = 1000;

    /** The pause between full scans is this many times the last scan's duration, within the two bounds below. */
    private static final int SCAN_RATIO = 150;

    private static final long MIN_SCAN_INTERVAL = Duration.ofSeconds(2).toNanos();
    private static final long MAX_SCAN_INTERVAL = Duration.ofSeconds(30).toNanos();

    interface Listener {
        void changed(SourceFile file);

        void removed(SourceFile file);

        void unreadable(Path path, IOException cause);

        /** A path that was unreadable is so no longer. */
        void readable(Path path);

        /** Whether the last try to read this file has failed. */
        boolean hasFailed(Path file);

        /** Called once, if the system has run out of watches. */
        void notNotified(IOException cause);
    }

    private record Watched(SourceFile.Kind kind, SourceFile.Root root, Path folder) {}

    private final Folders folders;
    private final Listener listener;
    private final @Nullable WatchService notifications;
    private final Map<Path, SourceFile> known = new HashMap<>();
    private final Map<Path, Long> hot = new LinkedHashMap<>();
    private final Map<WatchKey, Watched> watched = new HashMap<>();
    private final Set<Path> watchedFolders = new HashSet<>();
    private final Set<Path> unseen = new HashSet<>();
    private Set<Path> unreadable = new HashSet<>();
    private boolean lacksWatches;
    private long nextScan = System.nanoTime();
    private long nextHot = nextScan;

    FolderWatcher(Folders folders, Listener listener, boolean notified) {
        this.folders = folders;
        this.listener = listener;
        this.notifications = notified ? notifications() : null;
    }

    private @Nullable WatchService notifications() {
        try {
            return FileSystems.getDefault().newWatchService();
        } catch (IOException noneLeft) {
            notNotified(noneLeft);
            return null;
        }
    }

    /** The periodic scans still cover all folders. */
    private void notNotified(IOException cause) {
        if (!lacksWatches) {
            listener.notNotified(cause);
        }
        lacksWatches = true;
    }

    void scan() {
        long start = System.nanoTime();
        unseen.addAll(known.keySet());
        Set<Path> before = unreadable;
        unreadable = new HashSet<>();
        folders.walk(this);
        before.stream().filter(path -> !unreadable.contains(path)).forEach(listener::readable);
        List.copyOf(unseen).forEach(this::forget);
        long now = System.nanoTime();
        nextScan = now + Math.max(MIN_SCAN_INTERVAL, Math.min(MAX_SCAN_INTERVAL, (now - start) * SCAN_RATIO));
    }

    /** How long an idle caller may wait for a notification. */
    Duration patience() {
        return Duration.ofNanos(hot.isEmpty() ? 2 * HOT_INTERVAL : HOT_INTERVAL);
    }

    /** Reports changes to the listener, after waiting up to the given time for a notification. */
    void poll(Duration wait) throws InterruptedException {
        if (notifications == null) {
            Thread.sleep(wait.toMillis());
        } else {
            for (WatchKey key = notifications.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
                    key != null;
                    key = notifications.poll()) {
                notified(key);
            }
        }
        long now = System.nanoTime();
        if (now - nextScan >= 0) {
            scan();
        } else if (now - nextHot >= 0) {
            // A look at each of very many files would be a busy fleet's largest cost here.
            nextHot = now + HOT_INTERVAL * (1 + hot.size() / 100);
            hot.values().removeIf(changedAt -> now - changedAt > HOT_NANOS);
            List.copyOf(hot.keySet()).forEach(this::lookAgain);
        }
    }

    private void notified(WatchKey key) {
        Watched folder = watched.get(key);
        for (WatchEvent<?> event : key.pollEvents()) {
            if (folder == null || !(event.context() instanceof Path name)) {
                nextScan = System.nanoTime();
            } else if (known.containsKey(folder.folder().resolve(name))) {
                lookAgain(folder.folder().resolve(name));
            } else {
                Folders.look(folder.kind(), folder.root(), folder.folder().resolve(name), this);
            }
        }
        if (!key.reset() && folder != null) {
            watched.remove(key);
            watchedFolders.remove(folder.folder());
        }
    }

    /** Scans everything, and reports these files as changed if they are still there. */
    void scanAndReport(List<SourceFile> files) {
        if (!files.isEmpty()) {
            scan();
            files.stream()
                    .map(file -> known.get(file.path()))
                    .filter(Objects::nonNull)
                    .forEach(listener::changed);
        }
    }

    private void lookAgain(Path path) {
        SourceFile before = known.get(path);
        if (before == null) {
            return;
        }
        try {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            if (attributes.isRegularFile()) {
                file(SourceFile.of(before.kind(), before.root(), path, attributes));
                return;
            }
            unreadable(path, RefusedFile.notRegular());
        } catch (IOException gone) {
            // It is forgotten below, and a scan finds it if it comes back.
        }
        forget(path);
    }

    private void forget(Path path) {
        unseen.remove(path);
        hot.remove(path);
        SourceFile gone = known.remove(path);
        if (gone != null) {
            listener.removed(gone);
        }
    }

    @Override
    public void file(SourceFile file) {
        unseen.remove(file.path());
        SourceFile before = known.get(file.path());
        if (before != null && before.size() == file.size() && before.modified() == file.modified()) {
            // Mending a file's rights changes neither.
            if (listener.hasFailed(file.path()) && Files.isReadable(file.path())) {
                listener.changed(file);
            }
            return;
        }
        known.put(file.path(), file);
        if (before != null || Math.abs(System.currentTimeMillis() * 1000 - file.modified()) * 1000.0 < HOT_NANOS) {
            hot.remove(file.path());
            hot.put(file.path(), System.nanoTime());
            if (hot.size() > HOT_FILES) {
                hot.remove(hot.keySet().iterator().next());
            }
        }
        listener.changed(file);
    }

    @Override
    public void folder(SourceFile.Kind kind, SourceFile.Root root, Path folder) {
        if (notifications != null && watchedFolders.add(folder)) {
            try {
                watched.put(
                        folder.register(
                                notifications,
                                StandardWatchEventKinds.ENTRY_CREATE,
                                StandardWatchEventKinds.ENTRY_MODIFY,
                                StandardWatchEventKinds.ENTRY_DELETE),
                        new Watched(kind, root, folder));
            } catch (NoSuchFileException | AccessDeniedException | NotDirectoryException changed) {
                watchedFolders.remove(folder);
            } catch (IOException noWatchesLeft) {
                notNotified(noWatchesLeft);
            }
        }
    }

    @Override
    public void unreadable(Path path, IOException cause) {
        unreadable.add(path);
        listener.unreadable(path, cause);
    }

    @Override
    public void close() throws IOException {
        if (notifications != null) {
            notifications.close();
        }
    }
}
