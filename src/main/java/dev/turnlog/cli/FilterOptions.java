package dev.turnlog.cli;

import dev.turnlog.model.ThreadStatus;
import dev.turnlog.read.format.ThreadFilter;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose threads. */
final class FilterOptions {
    @Option(
            names = "--status",
            paramLabel = "STATUS",
            description = "pending_init, running, completed, errored, interrupted or shutdown.")
    @Nullable
    ThreadStatus status;

    @Option(names = "--folder", paramLabel = "DIR", description = "Threads that work in this folder or under it.")
    @Nullable
    String folder;

    @Option(names = "--host", paramLabel = "NAME", description = "Threads that were seen on this host.")
    @Nullable
    String host;

    @Option(names = "--model", paramLabel = "NAME", description = "Threads whose latest model is this.")
    @Nullable
    String model;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description =
                    "Threads last updated at or after this: 2026-01-02, 2026-01-02T03:04:05Z, or an age such as 7d.")
    @Nullable
    Instant since;

    @Option(names = "--until", paramLabel = "TIME", description = "Threads last updated before this.")
    @Nullable
    Instant until;

    ThreadFilter filter() {
        // A folder of another host need not exist here, so only one that plainly means "here" is resolved.
        String resolved = folder != null && folder.startsWith(".")
                ? Path.of(folder).toAbsolutePath().normalize().toString()
                : folder;
        return new ThreadFilter(status, host, resolved, model, since, until);
    }
}
