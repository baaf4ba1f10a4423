package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import dev.turnlog.support.Labels;
import dev.turnlog.support.WrongInput;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.SourceFile.Root;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The agents' homes and the snapshot folders to read, and the walk that finds the relevant files in them.
 *
 * @param homes each agent's homes, or patterns that match them
 * @param unpacked the homes that were taken out of archives
 * @param labels those of all homes, unless a pattern gives others
 */
public record Folders(
        Map<Format, List<String>> homes,
        List<String> snapshots,
        List<Root> unpacked,
        Map<String, String> labels,
        PrivatePlaces privatePlaces) {
    private static final int DEPTH = 8;

    public interface Visitor {
        void file(SourceFile file);

        /** Called for each folder in which a relevant file could appear, so that it can be watched. */
        default void folder(SourceFile.Kind kind, Root root, Path folder) {}

        default void unreadable(Path path, IOException cause) {}
    }

    public Folders(Map<Format, List<String>> homes, List<String> snapshots) {
        this(homes, snapshots, List.of(), Map.of(), PrivatePlaces.NONE);
    }

    /** One home alone. */
    public static Folders of(Root home) {
        return new Folders(
                Map.of(requireNonNull(home.format()), List.of(home.path().toString())), List.of());
    }

    public Stream<String> allHomes() {
        return homes.values().stream().flatMap(List::stream);
    }

    /** All homes, as they were named or packed. */
    public Stream<String> homeNames() {
        return Stream.concat(allHomes(), unpacked.stream().map(Root::packedAs).distinct());
    }

    private Stream<String> all() {
        return Stream.concat(allHomes(), snapshots.stream());
    }

    /** Fails if a folder that was named literally is missing. A glob pattern is allowed to match nothing yet. */
    public void requirePresent() {
        all().filter(folder -> new PathPattern(folder).isLiteral() && !Files.isDirectory(Path.of(folder)))
                .findFirst()
                .ifPresent(folder -> {
                    throw new Failure(folder + ": " + RefusedFile.cause(whyNoFolder(Path.of(folder))));
                });
    }

    /** Fails if there is nothing at all to read. */
    public void requireAny() {
        if (expand(null, all().toList(), file -> {}).isEmpty() && unpacked.isEmpty()) {
            requirePresent();
        }
    }

    /** Returns a warning for each home without a folder of transcripts, which is likely a mistake. */
    public List<String> doubts() {
        var doubts = new ArrayList<String>();
        homes.forEach((format, named) -> named.stream()
                .filter(home -> Files.isDirectory(Path.of(home))
                        && format.layout().folders().stream().allMatch(name -> Files.notExists(Path.of(home, name))))
                .forEach(home -> doubts.add("%s has no %s folder; --%s-home names the folder above that"
                        .formatted(home, format.layout().folders().get(0), format.agent()))));
        return doubts;
    }

    public void walk(Visitor visitor) {
        homes.forEach((format, named) -> expand(format, named, visitor).forEach(home -> walk(home, visitor)));
        unpacked.forEach(home -> walk(home, visitor));
        expand(null, snapshots, visitor).forEach(root -> walk(SourceFile.Kind.SNAPSHOT, root, root.path(), visitor));
    }

    private static void walk(Root home, Visitor visitor) {
        visitor.folder(SourceFile.Kind.TITLES, home, home.path());
        Stream.concat(
                        home.layout().folders().stream(),
                        home.layout().lists().keySet().stream().sorted(Comparator.reverseOrder()))
                .forEach(name -> look(SourceFile.Kind.TITLES, home, home.path().resolve(name), visitor));
    }

    /** Visits a single entry of a folder, given the kind and root with which {@link #walk} reported that folder. */
    public static void look(SourceFile.Kind kind, Root root, Path entry, Visitor visitor) {
        if (kind == SourceFile.Kind.TITLES && root.layout().folders().contains(String.valueOf(entry.getFileName()))) {
            walk(SourceFile.Kind.ROLLOUT, root, entry, visitor);
        } else if (kind != SourceFile.Kind.TITLES || kindOf(kind, root, entry) != null) {
            walk(kind, root, entry, visitor);
        }
    }

    private static SourceFile.@Nullable Kind kindOf(SourceFile.Kind folder, Root root, Path file) {
        String name = String.valueOf(file.getFileName());
        return switch (folder) {
            case ROLLOUT -> root.layout().isTranscript(file) ? folder : null;
            case SNAPSHOT -> name.endsWith(".json") && !name.startsWith(".") ? folder : null;
            case TITLES, PROMPTS ->
                Optional.ofNullable(root.layout().lists().get(name))
                        .map(Layout.ListFile::kind)
                        .orElse(null);
        };
    }

    private static void walk(SourceFile.Kind kind, Root root, Path start, Visitor visitor) {
        try {
            Files.walkFileTree(start, Set.of(FileVisitOption.FOLLOW_LINKS), DEPTH, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    if (kind != SourceFile.Kind.ROLLOUT && !folder.equals(root.path())) {
                        return FileVisitResult.SKIP_SUBTREE;
                    }
                    visitor.folder(kind, root, folder);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    SourceFile.Kind found = kindOf(kind, root, file);
                    if (found != null && attributes.isRegularFile()) {
                        visitor.file(SourceFile.of(found, root, file, attributes));
                    } else if (found != null && attributes.isOther()) {
                        visitor.unreadable(file, RefusedFile.notRegular());
                    } else if (attributes.isSymbolicLink() && (found != null || kind == SourceFile.Kind.ROLLOUT)) {
                        // Links are followed, so this one cannot be, as when its volume is not mounted.
                        visitor.unreadable(
                                file, new FileSystemException(file.toString(), null, "a link that leads nowhere"));
                    } else if (attributes.isDirectory()) {
                        visitor.unreadable(
                                file,
                                new FileSystemException(file.toString(), null, "over " + DEPTH + " folders deep"));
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

    /** The folders that names and patterns stand for. The visitor hears of each that may be one and cannot be seen. */
    private Collection<Root> expand(@Nullable Format format, List<String> folders, Visitor visitor) {
        var found = new LinkedHashMap<Path, Root>();
        for (String folder : folders) {
            var pattern = new PathPattern(folder);
            boolean matchesAny = false;
            for (PathPattern.Match match : pattern.matches(visitor::unreadable)) {
                if (Files.isDirectory(match.path())) {
                    matchesAny = true;
                    add(format, match, found, visitor);
                } else if (pattern.isLiteral() || whyNoFolder(match.path()) instanceof AccessDeniedException) {
                    visitor.unreadable(match.path(), whyNoFolder(match.path()));
                }
            }
            if (!matchesAny && !pattern.isLiteral()) {
                visitor.unreadable(pattern.absolute(), new NoSuchFileException(folder, null, "matches no folder"));
            }
        }
        return found.values();
    }

    private void add(@Nullable Format format, PathPattern.Match match, Map<Path, Root> found, Visitor visitor) {
        try {
            found.putIfAbsent(
                    match.path(), new Root(format, match.path(), Labels.overridden(labels, match.labels()), null));
        } catch (WrongInput badLabel) {
            visitor.unreadable(
                    match.path(), new FileSystemException(match.path().toString(), null, badLabel.getMessage()));
        }
    }

    private static IOException whyNoFolder(Path path) {
        try {
            Files.readAttributes(path, BasicFileAttributes.class);
            return new NoSuchFileException(path.toString(), null, "not a folder");
        } catch (AccessDeniedException denied) {
            return denied;
        } catch (IOException missing) {
            return new NoSuchFileException(path.toString(), null, "no such folder");
        }
    }
}
