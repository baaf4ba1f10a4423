package dev.turnlog.ingest.files;

import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Repositories;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The folders and repositories whose threads stay on this host. */
public final class PrivatePlaces {
    public static final PrivatePlaces NONE = new PrivatePlaces(List.of(), List.of(), List.of());

    private final Set<String> excludedFolders;
    private final List<String> excludedRepositories;
    private final Set<String> onlyFolders;

    /** The folders are absolute paths. */
    public PrivatePlaces(List<String> excludedFolders, List<String> excludedRepositories, List<String> onlyFolders) {
        this.excludedFolders = identities(excludedFolders);
        this.excludedRepositories = List.copyOf(excludedRepositories);
        this.onlyFolders = identities(onlyFolders);
    }

    private static Set<String> identities(List<String> folders) {
        return folders.stream()
                .flatMap(PrivatePlaces::withRealPath)
                .map(FolderPaths::identity)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** An agent may name a folder by a link, or by where that leads. */
    private static Stream<String> withRealPath(String folder) {
        return Stream.concat(Stream.of(folder), onThisHost(folder).map(Path::toString).stream());
    }

    private static Optional<Path> onThisHost(String folder) {
        try {
            return folder.startsWith("/") ? Optional.of(Path.of(folder).toRealPath()) : Optional.empty();
        } catch (IOException | InvalidPathException notHere) {
            return Optional.empty();
        }
    }

    public boolean isEmpty() {
        return excludedFolders.isEmpty() && excludedRepositories.isEmpty() && onlyFolders.isEmpty();
    }

    /** Whether a thread that names no folder stays too. */
    boolean needsFolder() {
        return !onlyFolders.isEmpty();
    }

    /** It asks the disk, since not every agent says which repository a folder is in. */
    public boolean hasFolder(String folder) {
        List<String> within = withRealPath(folder)
                .flatMap(path -> FolderPaths.withThoseAbove(path).stream())
                .toList();
        return within.stream().anyMatch(excludedFolders::contains)
                || (needsFolder() && within.stream().noneMatch(onlyFolders::contains))
                || (!excludedRepositories.isEmpty()
                        && onThisHost(folder).stream()
                                .flatMap(GitRemotes::around)
                                .anyMatch(this::hasRepository));
    }

    boolean hasRepository(String address) {
        return excludedRepositories.stream().anyMatch(name -> Repositories.isNamed(address, name));
    }
}
