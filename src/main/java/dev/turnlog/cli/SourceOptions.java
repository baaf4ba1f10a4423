package dev.turnlog.cli;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.HomeArchive;
import dev.turnlog.ingest.files.PathPattern;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.DurableFile;
import dev.turnlog.support.Labels;
import dev.turnlog.support.Limits;
import dev.turnlog.support.Scratch;
import dev.turnlog.support.WrongInput;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say what to read. */
final class SourceOptions {
    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--snapshots",
            paramLabel = "DIR",
            arity = "1..*",
            converter = NoFlag.class,
            description = "cc-web's sessions folder. Repeats.")
    List<String> snapshots = new ArrayList<>();

    @Option(
            names = "--host-name",
            paramLabel = "NAME",
            description =
                    "This host's name in the topics. Keep it the same across restarts. Default: the machine's when the data folder was first used.")
    @Nullable
    String hostName;

    @Option(
            names = "--archive",
            paramLabel = "FILE",
            arity = "1..*",
            converter = NoFlag.class,
            description =
                    "A tar of homes, gzipped or not, or a quoted pattern of such files. It is read once. Repeats.")
    List<String> archives = new ArrayList<>();

    @Option(
            names = "--label",
            paramLabel = "NAME=VALUE",
            description =
                    "A label on all that is shipped, such as owner=kim. Repeats. In a pattern, {NAME} makes one of a file's or folder's name.")
    List<String> labels = new ArrayList<>();

    @Mixin
    PlaceOptions places = new PlaceOptions();

    /** Whether a command has other work than these files, so that it needs no default home. */
    boolean isOptional;

    /** Whether an archive could not be read. */
    boolean lacksArchive;

    @Spec
    void addHomes(CommandSpec own) {
        HomeOptions.addTo(
                own,
                "1..*",
                format ->
                        "A %s home, or a quoted pattern of them. Repeats. Default, where no input is named%s: $%s, then ~/%s."
                                .formatted(
                                        format.title(),
                                        format == Formats.ALL.get(0) ? "" : " and the broker is embedded",
                                        format.layout().defaultHome().variable(),
                                        format.layout().defaultHome().folder()));
    }

    /** A command that reads once goes on without a missing folder, and fails at its end. One that follows would never end. */
    Folders folders(Site site, boolean following) throws IOException {
        CommandSettings settings = CommandSettings.of(command);
        try {
            Map<String, String> given = Labels.parse(settings.items("label", labels));
            PrivatePlaces privatePlaces = places.read(settings);
            List<String> saved = settings.list("snapshots", snapshots);
            var folders = new Folders(
                    homes(settings, saved.isEmpty() && archives.isEmpty(), site),
                    saved,
                    unpack(site, given),
                    given,
                    privatePlaces);
            folders.requireAny();
            if (following) {
                folders.requirePresent();
            }
            return folders;
        } catch (PatternSyntaxException e) {
            throw new ParameterException(
                    command.commandLine(),
                    e.getPattern() + " is neither a folder nor a pattern: " + e.getDescription());
        } catch (WrongInput e) {
            throw new ParameterException(command.commandLine(), e.getMessage());
        }
    }

    private Map<Format, List<String>> homes(CommandSettings settings, boolean hasNoOtherInput, Site site) {
        var homes = new LinkedHashMap<Format, List<String>>();
        Formats.ALL.forEach(format ->
                homes.put(format, settings.list(HomeOptions.nameOf(format), HomeOptions.given(command, format))));
        if (hasNoOtherInput && homes.values().stream().allMatch(List::isEmpty)) {
            var present = new ArrayList<Format>();
            for (Format format : Formats.ALL) {
                Path home = HomeOptions.defaultOf(format);
                // Only the first agent's home leaves the machine without being named.
                if (Files.isDirectory(home) && (site.isEmbedded() || format == Formats.ALL.get(0))) {
                    present.add(format);
                } else if (Files.isDirectory(home)) {
                    Screen.notice(home + " is left out; name each home that is to be read, as with --"
                            + HomeOptions.nameOf(format));
                }
            }
            (present.isEmpty() && !isOptional ? Formats.ALL.subList(0, 1) : present)
                    .forEach(format -> homes.put(
                            format, List.of(HomeOptions.defaultOf(format).toString())));
        }
        return homes;
    }

    private List<SourceFile.Root> unpack(Site site, Map<String, String> given) throws IOException {
        var homes = new ArrayList<SourceFile.Root>();
        for (String named : archives) {
            site.prepare();
            List<PathPattern.Match> matches =
                    new PathPattern(named).matches((path, cause) -> lacks(path, RefusedFile.cause(cause)));
            if (matches.isEmpty()) {
                lacks(named, "matches no file");
            }
            matches.forEach(archive -> homes.addAll(unpack(archive, given)));
        }
        return homes;
    }

    private List<SourceFile.Root> unpack(PathPattern.Match archive, Map<String, String> given) {
        try (InputStream in = Files.newInputStream(archive.path())) {
            HomeArchive.Unpacked unpacked = HomeArchive.unpack(
                    in,
                    Scratch.newFolder(),
                    archive.path() + "!",
                    Labels.overridden(given, archive.labels()),
                    HomeArchive.Bounds.FILE);
            unpacked.skipped().stream()
                    .filter(entry -> !entry.isUsual())
                    .limit(20)
                    .forEach(entry ->
                            Screen.say("Skipped " + archive.path() + ": " + entry.path() + ": " + entry.cause()));
            if (unpacked.homes().isEmpty()) {
                Screen.notice(archive.path() + " has no home with transcripts");
            }
            return unpacked.homes();
        } catch (IOException | WrongInput e) {
            lacks(
                    archive.path(),
                    e instanceof IOException failure ? RefusedFile.cause(failure) : String.valueOf(e.getMessage()));
            return List.of();
        }
    }

    private void lacks(Object archive, String cause) {
        lacksArchive = true;
        Screen.notice(archive + ": " + cause);
    }

    /** Warns of folders that look mistaken. Call it once the start has succeeded, so that a failure stays one line. */
    static void warn(Shipper.Options options) {
        options.folders().doubts().forEach(doubt -> Screen.notice(doubt));
    }

    Shipper.Options options(Site site, boolean following, long windowBytes, boolean isFinal) throws IOException {
        if (hostName != null && (hostName.isBlank() || hostName.length() > Limits.NAME_CHARS)) {
            throw new ParameterException(
                    command.commandLine(), "--host-name must have 1 to " + Limits.NAME_CHARS + " characters");
        }
        Folders folders = folders(site, following);
        site.prepare();
        // A machine's name can change with its network, as on macOS, and a new name would be another host.
        String host =
                hostName != null ? hostName : DurableFile.keep(site.root().resolve("host-name"), Shipper::machineName);
        return new Shipper.Options(folders, host, following, windowBytes, isFinal);
    }
}
