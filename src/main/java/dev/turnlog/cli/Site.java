package dev.turnlog.cli;

import dev.turnlog.runtime.console.Logs;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The data folder of a command that reads files, and whether the broker is the one in it. */
record Site(Path root, boolean isEmbedded) {
    static Path rootOf(@Nullable Path dataDir) {
        return (dataDir != null ? dataDir : DataRoot.defaultRoot(System.getenv()))
                .toAbsolutePath()
                .normalize();
    }

    void prepare() throws IOException {
        DataRoot.prepare(root, true);
        Scratch.keepIn(root);
        Logs.toFolder(root.resolve("logs"));
    }
}
