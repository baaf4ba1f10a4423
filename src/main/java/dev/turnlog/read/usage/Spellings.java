package dev.turnlog.read.usage;

import dev.turnlog.support.FolderPaths;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/** Makes one group of the several ways to write a folder or a repository, and shows it in one of those ways. */
final class Spellings {
    /** What a repository's addresses for HTTPS and SSH differ in. */
    private static final Pattern ACCESS = Pattern.compile("^([a-z+]+://)?([^/@]+@)?([^/:]{2,})(?::\\d+(?=/)|:)?/*");

    private static final Pattern ENDING = Pattern.compile("(\\.git)?/*$");

    private final Map<String, String> shown = new HashMap<>();

    /** Returns the group's identity. Windows ignores case, and other systems do not. */
    String folder(String path) {
        if (!FolderPaths.isWindows(path)) {
            return path;
        }
        String plain = FolderPaths.resolve(null, path);
        return note(plain.toUpperCase(Locale.ROOT), plain);
    }

    String repository(String address) {
        return note(ACCESS.matcher(ENDING.matcher(address).replaceFirst("")).replaceFirst("$3/"), address);
    }

    /** The first spelling by name wins, so that the order of the threads does not matter. */
    private String note(String identity, String spelling) {
        shown.merge(identity, spelling, BinaryOperator.minBy(Comparator.naturalOrder()));
        return identity;
    }

    String shown(String identity) {
        return shown.getOrDefault(identity, identity);
    }
}
