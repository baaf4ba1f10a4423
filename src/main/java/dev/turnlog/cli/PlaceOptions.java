package dev.turnlog.cli;

import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.WrongInput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that keep threads on their host. */
final class PlaceOptions {
    @Option(
            names = "--exclude-folder",
            paramLabel = "DIR",
            description = "Keep each thread on this host that works in or under this folder. Repeats.")
    List<String> excludedFolders = new ArrayList<>();

    @Option(
            names = "--exclude-repository",
            paramLabel = "NAME",
            description = "The same for a repository: its address, or an end such as acme/payroll. Repeats.")
    List<String> excludedRepositories = new ArrayList<>();

    @Option(
            names = "--only-folder",
            paramLabel = "DIR",
            description = "Keep each thread on this host that works anywhere else. Repeats.")
    List<String> onlyFolders = new ArrayList<>();

    /** What is excluded adds up from the flags, the variables and the file, so that naming one place uncovers no other. */
    PrivatePlaces read(CommandSettings settings) {
        return new PrivatePlaces(
                settings.all("exclude-folder", excludedFolders).stream()
                        .map(PlaceOptions::folder)
                        .toList(),
                settings.all("exclude-repository", excludedRepositories).stream()
                        .map(PlaceOptions::plain)
                        .toList(),
                settings.items("only-folder", onlyFolders).stream()
                        .map(PlaceOptions::folder)
                        .toList());
    }

    /** A pattern would match nothing, and so let everything through. */
    private static String plain(String name) {
        if (name.isBlank() || name.contains("*")) {
            throw new WrongInput("a private place is named in full, without wildcards");
        }
        return name;
    }

    /** No shell expands the tilde in a file, or after an equals sign. */
    private static String folder(String name) {
        if (name.matches("(?s).+:[/~].*") && !FolderPaths.isWindows(name) && !Files.exists(Path.of(name))) {
            throw new WrongInput("several private folders stand between commas, not colons");
        }
        String path =
                name.matches("(?s)~(/.*)?") ? DataRoot.userHome(System.getenv()) + name.substring(1) : plain(name);
        return FolderPaths.isWindows(path)
                ? path
                : Path.of(plain(path)).toAbsolutePath().toString();
    }
}
