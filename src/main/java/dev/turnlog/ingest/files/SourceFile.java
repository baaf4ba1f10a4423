package dev.turnlog.ingest.files;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;

/**
 * A file that turnlog reads, with the size and modification time that it had when it was last seen.
 *
 * @param root the Codex home or snapshot folder that contains it
 * @param modified the modification time, in microseconds since 1970
 */
public record SourceFile(Kind kind, Path root, Path path, long size, long modified) {
    public enum Kind {
        ROLLOUT,
        TITLES,
        PROMPTS,
        SNAPSHOT
    }

    public static SourceFile of(Kind kind, Path root, Path path, BasicFileAttributes attributes) {
        return new SourceFile(
                kind,
                root,
                path,
                attributes.size(),
                attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS));
    }

    public static SourceFile of(Kind kind, Path root, Path path) throws IOException {
        return of(kind, root, path, Files.readAttributes(path, BasicFileAttributes.class));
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
