package dev.turnlog.transcript;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A file that turnlog reads, with the size and modification time that it had when it was last seen.
 *
 * @param root the home or snapshot folder that contains it
 * @param modified the modification time, in microseconds since 1970
 */
public record SourceFile(Kind kind, Root root, Path path, long size, long modified) {
    public enum Kind {
        ROLLOUT,
        TITLES,
        PROMPTS,
        SNAPSHOT
    }

    /**
     * An agent's home, or with no format a folder of snapshots.
     *
     * @param packedAs what records call it, if it is only the temporary copy of a home in an archive
     */
    public record Root(
            @Nullable Format format,
            Path path,
            Map<String, String> labels,
            @Nullable String packedAs) {
        public Root(@Nullable Format format, Path path) {
            this(format, path, Map.of(), null);
        }

        public Layout layout() {
            return requireNonNull(format).layout();
        }
    }

    public static SourceFile of(Kind kind, Root root, Path path, BasicFileAttributes attributes) {
        return new SourceFile(
                kind,
                root,
                path,
                attributes.size(),
                attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS));
    }

    public static SourceFile of(Kind kind, Root root, Path path) throws IOException {
        return of(kind, root, path, Files.readAttributes(path, BasicFileAttributes.class));
    }

    /** For a list of titles or prompts. */
    public Layout.ListFile listFields() {
        return requireNonNull(root.layout().lists().get(fileName()));
    }

    /** Its path as records have it. */
    public String shownPath() {
        return root.packedAs == null ? path.toString() : root.packedAs + "/" + root.path.relativize(path);
    }

    public String fileName() {
        return String.valueOf(path.getFileName());
    }

    /** Opens a file that turnlog follows. Opening a FIFO that has taken its place would block the shipper for good. */
    public static InputStream open(Path path) throws IOException {
        if (Files.readAttributes(path, BasicFileAttributes.class).isOther()) {
            throw RefusedFile.notRegular();
        }
        return Files.newInputStream(path);
    }
}
