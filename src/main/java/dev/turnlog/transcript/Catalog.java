package dev.turnlog.transcript;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The transcripts on this host, by the file ids in their names. One id may have several copies. */
public final class Catalog {
    private final Map<String, List<TranscriptFile>> byFileId = new HashMap<>();
    private final Map<Path, Map<Path, TranscriptFile>> byFolder = new HashMap<>();

    private final Map<String, Set<String>> fileIdsByThread = new HashMap<>();

    /** Adds a file, replacing any earlier entry for the same path. */
    public TranscriptFile add(SourceFile found) {
        return add(new TranscriptFile(found));
    }

    /** Passes over a file of any other kind. */
    public void addTranscript(SourceFile found) {
        if (found.kind() == SourceFile.Kind.ROLLOUT) {
            add(found);
        }
    }

    public TranscriptFile add(TranscriptFile file) {
        List<TranscriptFile> files = byFileId.computeIfAbsent(file.name().fileId(), id -> new ArrayList<>(1));
        files.removeIf(earlier -> earlier.found().path().equals(file.found().path()));
        files.add(file);
        if (file.name().threadId() != null) {
            assign(file, file.name().threadId());
        }
        byFolder.computeIfAbsent(file.found().path().getParent(), folder -> new HashMap<>())
                .put(file.found().path(), file);
        return file;
    }

    public void remove(SourceFile found) {
        byFolder.computeIfPresent(found.path().getParent(), (folder, files) -> {
            files.remove(found.path());
            return files.isEmpty() ? null : files;
        });
        byFileId.computeIfPresent(found.root().layout().nameOf(found.path()).fileId(), (id, files) -> {
            files.removeIf(file -> file.found().path().equals(found.path()));
            return files.isEmpty() ? null : files;
        });
    }

    /** The file at the same path, as it was last seen. */
    public TranscriptFile latest(TranscriptFile file) {
        return byFolder.getOrDefault(file.found().path().getParent(), Map.of())
                .getOrDefault(file.found().path(), file);
    }

    /** The transcripts that lie in one folder. */
    public Collection<TranscriptFile> beside(TranscriptFile file) {
        return byFolder.getOrDefault(file.found().path().getParent(), Map.of()).values();
    }

    /** Notes a file's thread, which its name need not say. */
    public void assign(TranscriptFile file, String threadId) {
        fileIdsByThread.merge(
                threadId,
                Set.of(file.name().fileId()),
                (known, more) -> known.containsAll(more)
                        ? known
                        : Stream.concat(known.stream(), more.stream()).collect(Collectors.toUnmodifiableSet()));
    }

    public List<TranscriptFile> ofThread(String threadId) {
        return fileIdsByThread.getOrDefault(threadId, Set.of()).stream()
                .flatMap(id -> copies(id).stream())
                .filter(file -> !hasPlainForm(file))
                .toList();
    }

    public List<TranscriptFile> copies(String fileId) {
        return byFileId.getOrDefault(fileId, List.of());
    }

    /**
     * Whether this is a compressed file with its uncompressed form beside it. Both exist while an agent compresses or
     * restores a file, and the compressed one may then be half written.
     */
    public boolean hasPlainForm(TranscriptFile file) {
        Path plain = file.found().path().resolveSibling(file.name().plainName());
        return file.isCompressed()
                && copies(file.name().fileId()).stream()
                        .anyMatch(other -> other.found().path().equals(plain));
    }
}
