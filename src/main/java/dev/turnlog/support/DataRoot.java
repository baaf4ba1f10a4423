package dev.turnlog.support;

import dev.turnlog.model.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;

/** A data folder as every role has one: where it is by default, and the format that it is marked with. */
public final class DataRoot {

    /** Each format has records or store values that the releases before it cannot read. */
    private static final String FORMAT = "3";

    private static final Set<String> READABLE_FORMATS = Set.of("1", "2", FORMAT);

    private DataRoot() {}

    /** Java's own property goes by the account, and would ignore a {@code HOME} that was set to another folder. */
    public static String userHome(Map<String, String> environment) {
        return environment.getOrDefault("HOME", System.getProperty("user.home"));
    }

    /** The platform's per-user data folder. */
    public static Path defaultRoot(Map<String, String> environment) {
        String home = userHome(environment);
        if (System.getProperty("os.name").startsWith("Mac")) {
            return Path.of(home, "Library", "Application Support", "turnlog");
        }
        String base = environment.getOrDefault("XDG_DATA_HOME", environment.getOrDefault("LOCALAPPDATA", ""));
        return base.isEmpty() ? Path.of(home, ".local", "share", "turnlog") : Path.of(base, "turnlog");
    }

    /**
     * Checks that a folder has this version's format, and leaves one from a newer turnlog untouched. With
     * {@code create}, a missing folder is created. Afterwards only its owner can open it.
     */
    public static void prepare(Path root, boolean create) throws IOException {
        Path format = root.resolve("format");
        if (Files.exists(format)) {
            if (!READABLE_FORMATS.contains(Files.readString(format).strip())) {
                throw new Failure(root + " was written by a newer turnlog");
            }
        } else if (!create) {
            throw new Failure("there is no history in " + root + " yet: run `turnlog backfill` first");
        } else if (Files.exists(root) && !Files.isDirectory(root)) {
            throw new Failure(root + " is not a folder");
        }
        PrivateFolder.ensure(root);
        if (!Files.exists(format)) {
            new DiskRoom(root).requireReserve();
            DurableFile.write(format, FORMAT + "\n");
        }
    }

    public static boolean exists(Path root) {
        return Files.exists(root.resolve("format"));
    }

    /** Marks a folder as this release's before its stores or topics change, so that earlier releases refuse it. */
    public static void upgrade(Path root) throws IOException {
        Path format = root.resolve("format");
        if (!Files.readString(format).strip().equals(FORMAT)) {
            DurableFile.write(format, FORMAT + "\n");
        }
    }
}
