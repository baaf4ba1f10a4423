package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.records.Excerpt;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.SourceFile.Root;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Takes the agents' homes out of a tar archive, as a stream. Only what would be read in a home is written, and only as regular files. */
public final class HomeArchive {
    private static final int NAMED = 1000;

    private static final long FREE_BYTES = 256 << 20;
    private static final String NOT_READ = "turnlog does not read it";

    /** The most bytes of an archive as it comes and as it expands, and its most entries. */
    public record Bounds(long bytes, long expandedBytes, int entries) {
        public static final Bounds UPLOAD = new Bounds(2L << 30, 10L << 30, 200_000);
        public static final Bounds FILE = new Bounds(100L << 30, 500L << 30, 2_000_000);
    }

    public static final class TooLarge extends IOException {
        public TooLarge(String cause) {
            super(cause);
        }

        public static TooLarge than(Bounds bounds) {
            return new TooLarge("the archive is larger than " + bounds.bytes() + " bytes");
        }
    }

    public record Skipped(String path, String cause) {
        /** Whether it is just not among the files that turnlog reads. */
        public boolean isUsual() {
            return cause.equals(NOT_READ);
        }
    }

    /** What an archive held. {@code skipped} has some of the entries that were left out, of {@code skippedCount}. */
    public record Unpacked(List<Root> homes, List<Skipped> skipped, int skippedCount) {}

    /** Where a home would be, if the archive proves to have one there. */
    private record Place(Format format, Path folder) {}

    private final Path into;
    private final Bounds bounds;
    private final Map<Place, List<String>> entriesByPlace = new LinkedHashMap<>();
    private final Set<Place> withTranscripts = new HashSet<>();
    private final Set<Place> withNamedThreads = new HashSet<>();
    private final List<Skipped> skipped = new ArrayList<>();
    private final byte[] buffer = new byte[128 << 10];
    private int skippedCount;
    private long expanded;

    private HomeArchive(Path into, Bounds bounds) {
        this.into = into;
        this.bounds = bounds;
    }

    /**
     * Throws a {@link RefusedFile} for an archive that is cut short or damaged, or is none.
     *
     * @param into an empty folder
     * @param name what records call the archive
     */
    public static Unpacked unpack(
            InputStream archive, Path into, String name, Map<String, String> labels, Bounds bounds) throws IOException {
        var unpacking = new HomeArchive(into, bounds);
        try (var tar = new TarStream(archive, bounds)) {
            int entries = 0;
            for (TarArchiveEntry entry = tar.next(); entry != null; entry = tar.next()) {
                if (++entries > bounds.entries()) {
                    throw new TooLarge("the archive has more than " + bounds.entries() + " entries");
                }
                unpacking.take(entry, tar);
            }
        }
        List<Root> homes = unpacking.homes().stream()
                .map(home -> new Root(
                        home.format,
                        home.folder,
                        labels,
                        name + home.folder.toString().substring(into.toString().length())))
                .toList();
        return new Unpacked(homes, unpacking.skipped, unpacking.skippedCount);
    }

    private void take(TarArchiveEntry entry, TarStream tar) throws IOException {
        String name = entry.getName();
        List<String> steps = Pattern.compile("/")
                .splitAsStream(name)
                .filter(step -> !step.isEmpty() && !step.equals("."))
                .toList();
        String cause = steps.contains("..")
                ? "its path leads out of the archive"
                : entry.isSymbolicLink() || entry.isLink()
                        ? "it is a link"
                        : entry.isCharacterDevice() || entry.isBlockDevice() || entry.isFIFO()
                                ? "it is a device or a pipe"
                                : name.length() > Limits.PATH_CHARS / 2 || name.matches("(?s).*[\\\\\\p{Cc}].*")
                                        ? "its name is too long, or has a backslash or a control character"
                                        : null;
        if (cause == null && (entry.isDirectory() || steps.isEmpty())) {
            return;
        }
        Path file = cause == null ? into.resolve(String.join("/", steps)) : into;
        Place place = cause == null ? placeOf(file) : null;
        if (place == null) {
            skip(name, requireNonNullElse(cause, NOT_READ));
            return;
        }
        try {
            Files.createDirectories(file.getParent());
            Files.write(file, new byte[0]);
        } catch (FileSystemException taken) {
            skip(name, "no file can have its name");
            return;
        }
        write(tar, file);
        Files.setLastModifiedTime(file, entry.getLastModifiedTime());
        note(place, file, name);
    }

    private @Nullable Place placeOf(Path file) {
        for (Format format : Formats.ALL) {
            Layout layout = format.layout();
            for (Path above = file.getParent(); above != null && !above.equals(into); above = above.getParent()) {
                if (layout.folders().contains(String.valueOf(above.getFileName()))
                        && (layout.isTranscript(file) || layout.isCompanion(file))) {
                    return new Place(format, requireNonNull(above.getParent()));
                }
            }
            if (layout.lists().containsKey(String.valueOf(file.getFileName()))) {
                return new Place(format, requireNonNull(file.getParent()));
            }
        }
        return null;
    }

    private void write(TarStream tar, Path file) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int count = tar.read(buffer); count > 0; count = tar.read(buffer)) {
                if (into.toFile().getUsableSpace() < FREE_BYTES) {
                    throw new FileSystemException(into.toString(), null, "the disk has no room to unpack the archive");
                }
                out.write(buffer, 0, count);
            }
        }
    }

    private void note(Place place, Path file, String name) throws IOException {
        entriesByPlace.computeIfAbsent(place, unused -> new ArrayList<>()).add(name);
        if (!place.format.layout().isTranscript(file)) {
            return;
        }
        var transcript =
                new TranscriptFile(SourceFile.of(SourceFile.Kind.ROLLOUT, new Root(place.format, place.folder), file));
        (transcript.name().threadId() == null ? withTranscripts : withNamedThreads).add(place);
        expanded += transcript.isCompressed()
                ? expandedLength(transcript)
                : transcript.found().size();
        if (expanded > bounds.expandedBytes()) {
            throw TarStream.expandsTooFar(bounds);
        }
    }

    /** A compressed transcript counts as it will be shipped. */
    private long expandedLength(TranscriptFile transcript) {
        try (InputStream in = transcript.open()) {
            return IOUtils.skip(in, bounds.expandedBytes() - expanded + 1);
        } catch (IOException corrupt) {
            // That is reported when it is shipped.
            return 0;
        }
    }

    /** Any folder may be called {@code projects}, and a home may hold checkouts with test data. So a home is an outermost place with an agent's own names. */
    private List<Place> homes() {
        Set<Place> candidates = withNamedThreads.isEmpty() ? withTranscripts : withNamedThreads;
        Set<Path> folders = candidates.stream().map(Place::folder).collect(Collectors.toSet());
        var homes = new ArrayList<Place>();
        entriesByPlace.forEach((place, names) -> {
            if (candidates.contains(place)
                    && Stream.iterate(place.folder.getParent(), Objects::nonNull, Path::getParent)
                            .noneMatch(folders::contains)) {
                homes.add(place);
            } else {
                names.forEach(name -> skip(name, NOT_READ));
            }
        });
        return homes;
    }

    private void skip(String name, String cause) {
        skippedCount++;
        // What is merely not read must not crowd out what was wrong.
        if (skipped.size() < (cause.equals(NOT_READ) ? NAMED / 2 : NAMED)) {
            skipped.add(new Skipped(Excerpt.cut(name, Limits.NAME_CHARS), cause));
        }
    }
}
