package dev.turnlog.ingest.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.transcript.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the addresses of the checkouts that a folder lies in. */
final class GitRemotes {
    private static final Pattern URL = Pattern.compile("(?im)^[ \\t]*(?:push)?url[ \\t]*=[ \\t]*\"?([^\"\\s]+)");
    private static final int FILE_BYTES = 1 << 20;

    private GitRemotes() {}

    static Stream<String> around(Path folder) {
        return Stream.iterate(folder, Objects::nonNull, Path::getParent)
                .flatMap(above -> URL.matcher(textOf(sharedFolder(above).resolve("config")))
                        .results())
                .map(url -> url.group(1));
    }

    /** In a worktree or a submodule, {@code .git} is a file that leads on. */
    private static Path sharedFolder(Path checkout) {
        String link = textOf(checkout.resolve(".git"));
        Path own = checkout.resolve(
                link.startsWith("gitdir:") ? link.substring("gitdir:".length()).strip() : ".git");
        return own.resolve(textOf(own.resolve("commondir")).strip());
    }

    private static String textOf(Path file) {
        try (InputStream in = SourceFile.open(file)) {
            return new String(in.readNBytes(FILE_BYTES), UTF_8).replace("\0", "");
        } catch (IOException none) {
            return "";
        }
    }
}
