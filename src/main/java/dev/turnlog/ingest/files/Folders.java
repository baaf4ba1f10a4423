package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import dev.turnlog.rules.rollout.RolloutName;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Codex homes and snapshot folders to read, and the walk that finds the relevant files in them.
 *
 * @param homes Codex homes, or glob patterns that match them
 */
public record Folders(List<String> homes, List<String> snapshots) {
    static final String ARCHIVE = "archived_sessions";

    private static final List<String> ROLLOUT_FOLDERS = List.of("sessions", ARCHIVE);
    private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
    private static final int DEPTH = 8;

    public interface Visitor {
        void file(SourceFile file);

        /** Called for each folder in which a relevant file could appear, so that it can be watched. */
        default void folder(SourceFile.Kind kind, Path root, Path folder) {}

        default void unreadable(Path path, IOException cause) {}
    }

    /** Fails if a folder that was named literally is missing. A glob pattern is allowed to match nothing yet. */
    public void requirePresent() {
        for (String folder : Stream.concat(homes.stream(), snapshots.stream()).toList()) {
            if (!isPattern(folder) && !Files.isDirectory(Path.of(folder))) {
                throw new Failure(folder + (Files.exists(Path.of(folder)) ? " is not a folder" : ": no such folder"));
            }
        }
    }

    /** Returns a warning for each likely mistake: a pattern that matches nothing, or a home without rollout folders. */
    public List<String> doubts() {
        return Stream.concat(
                        Stream.concat(homes.stream(), snapshots.stream())
                                .filter(folder -> expand(List.of(folder)).isEmpty())
                                .map(pattern -> pattern + " matches no folder"),
                        homes.stream()
                                .filter(home -> !isPattern(home)
                                        && ROLLOUT_FOLDERS.stream()
                                                .noneMatch(name -> Files.exists(Path.of(home, name))))
                                .map(home ->
                                        home + " has no sessions folder; --codex-home names the folder above that"))
                .toList();
    }

    public void walk(Visitor visitor) {
        for (Path home : expand(homes)) {
            visitor.folder(SourceFile.Kind.TITLES, home, home);
            ROLLOUT_FOLDERS.forEach(folder -> walk(SourceFile.Kind.ROLLOUT, home, home.resolve(folder), visitor));
            for (String name : List.of("session_index.jsonl", "history.jsonl")) {
                look(SourceFile.Kind.TITLES, home, home.resolve(name), visitor);
            }
        }
        expand(snapshots).forEach(folder -> walk(SourceFile.Kind.SNAPSHOT, folder, folder, visitor));
    }

    /** Visits a single entry of a folder, given the kind and root with which {@link #walk} reported that folder. */
    public static void look(SourceFile.Kind kind, Path root, Path entry, Visitor visitor) {
        String name = String.valueOf(entry.getFileName());
        if (kind == SourceFile.Kind.TITLES && ROLLOUT_FOLDERS.contains(name)) {
            walk(SourceFile.Kind.ROLLOUT, root, entry, visitor);
        } else if (kind != SourceFile.Kind.TITLES || kindOf(kind, name) != null) {
            walk(kind, root, entry, visitor);
        }
    }

    private static SourceFile.@Nullable Kind kindOf(SourceFile.Kind folder, String name) {
        return switch (folder) {
            case ROLLOUT -> RolloutName.isRollout(name) ? folder : null;
            case SNAPSHOT -> name.endsWith(".json") && !name.startsWith(".") ? folder : null;
            case TITLES, PROMPTS ->
                name.equals("session_index.jsonl")
                        ? SourceFile.Kind.TITLES
                        : name.equals("history.jsonl") ? SourceFile.Kind.PROMPTS : null;
        };
    }

    private static void walk(SourceFile.Kind kind, Path root, Path start, Visitor visitor) {
        try {
            Files.walkFileTree(start, Set.of(FileVisitOption.FOLLOW_LINKS), DEPTH, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    if (kind != SourceFile.Kind.ROLLOUT && !folder.equals(root)) {
                        return FileVisitResult.SKIP_SUBTREE;
                    }
                    visitor.folder(kind, root, folder);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    SourceFile.Kind found = kindOf(kind, String.valueOf(file.getFileName()));
                    if (found != null && attributes.isRegularFile()) {
                        visitor.file(SourceFile.of(found, root, file, attributes));
                    } else if (found != null && attributes.isOther()) {
                        visitor.unreadable(file, RefusedFile.notRegular());
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException cause) {
                    if (!(cause instanceof NoSuchFileException)) {
                        visitor.unreadable(file, cause);
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            visitor.unreadable(start, e);
        }
    }

    /** Returns the Codex home that contains this rollout, if there is one. */
    public static Optional<Path> homeOf(Path rollout) {
        for (Path folder = rollout.getParent(); folder != null; folder = folder.getParent()) {
            if (ROLLOUT_FOLDERS.contains(String.valueOf(folder.getFileName()))) {
                return Optional.ofNullable(folder.getParent());
            }
        }
        return Optional.empty();
    }

    private static boolean isPattern(String folder) {
        return GLOB.matcher(folder).find() && !Files.exists(Path.of(folder));
    }

    private static Set<Path> expand(List<String> folders) {
        var found = new LinkedHashSet<Path>();
        for (String folder : folders) {
            Path path = Path.of(folder).toAbsolutePath().normalize();
            List<Path> matches = List.of(requireNonNull(path.getRoot()));
            for (Path step : path) {
                matches = matches.stream()
                        .flatMap(parent -> children(parent, step.toString()))
                        .toList();
            }
            matches.stream().filter(Files::isDirectory).forEach(found::add);
        }
        return found;
    }

    private static Stream<Path> children(Path parent, String step) {
        if (!isPattern(parent.resolve(step).toString())) {
            return Stream.of(parent.resolve(step));
        }
        var children = new TreeSet<Path>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(parent, step)) {
            entries.forEach(children::add);
        } catch (IOException notAFolder) {
            return Stream.empty();
        }
        return children.stream();
    }
}
