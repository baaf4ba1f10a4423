package dev.turnlog.ingest.ship;

import dev.turnlog.transcript.SourceFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The titles, prompts and snapshots that wait until their thread proves to be no private one. An agent may write them before its transcript. */
final class Withheld {
    private final Map<String, Set<Path>> filesByThread = new HashMap<>();
    private final Map<Path, Set<String>> released = new HashMap<>();

    void add(String threadId, SourceFile file) {
        filesByThread.computeIfAbsent(threadId, id -> new HashSet<>()).add(file.path());
    }

    void release(String threadId) {
        Set<Path> files = filesByThread.remove(threadId);
        if (files != null) {
            files.forEach(file ->
                    released.computeIfAbsent(file, path -> new HashSet<>()).add(threadId));
        }
    }

    /** The files to read again, each with the threads that have been released since the last call. */
    Map<Path, Set<String>> takeReleased() {
        Map<Path, Set<String>> taken = Map.copyOf(released);
        released.clear();
        return taken;
    }
}
