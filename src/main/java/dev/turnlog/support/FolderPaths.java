package dev.turnlog.support;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works on the paths that agents' machines wrote. They are text here, since they may be of any operating system. */
public final class FolderPaths {
    private static final Pattern DRIVE = Pattern.compile("[A-Za-z]:([\\\\/]|$)");
    private static final Pattern WINDOWS_SEPARATOR = Pattern.compile("[\\\\/]");
    private static final Pattern WSL_SHARE = Pattern.compile("(?i)[\\\\/]{2}wsl(?:\\$|\\.localhost)(?=[\\\\/]|$)");
    private static final Pattern MOUNTED_DRIVE = Pattern.compile("/mnt/[A-Za-z](/|$)");
    private static final String VERBATIM = "\\\\?\\";

    private FolderPaths() {}

    /** Gives a Windows path one spelling: no verbatim prefix, a capital drive letter, backslashes, and one name for WSL's share. */
    public static String spelling(String path) {
        String plain = path.startsWith(VERBATIM + "UNC\\")
                ? "\\" + path.substring(VERBATIM.length() + "UNC".length())
                : path.startsWith(VERBATIM) ? path.substring(VERBATIM.length()) : path;
        Matcher share = WSL_SHARE.matcher(plain);
        if (share.lookingAt()) {
            return "\\\\wsl.localhost" + plain.substring(share.end()).replace('/', '\\');
        }
        if (!DRIVE.matcher(plain).lookingAt()) {
            return plain;
        }
        plain = Character.toUpperCase(plain.charAt(0)) + plain.substring(1).replace('/', '\\');
        return plain.length() > "C:\\".length() && plain.endsWith("\\")
                ? plain.substring(0, plain.length() - 1)
                : plain;
    }

    /** Makes a path absolute if the folder is known, and takes out its dots. */
    public static String resolve(@Nullable String folder, String path) {
        boolean absolute = path.startsWith("/") || isWindows(path);
        if (!absolute && folder == null) {
            return path;
        }
        String whole = absolute ? spelling(path) : spelling(requireNonNull(folder)) + "/" + path;
        boolean windows = isWindows(whole);
        if (!windows && !whole.startsWith("/")) {
            return whole;
        }
        int rootLength = whole.startsWith("/") ? 1 : 2;
        var names = new ArrayDeque<String>();
        for (String name : windows ? WINDOWS_SEPARATOR.split(whole.substring(rootLength), -1) : whole.split("/", -1)) {
            if (name.equals("..")) {
                names.pollLast();
            } else if (!name.isEmpty() && !name.equals(".")) {
                names.add(name);
            }
        }
        return whole.substring(0, rootLength)
                + (whole.startsWith(":", 1) && windows ? "\\" : "")
                + String.join(windows ? "\\" : "/", names);
    }

    public static boolean isWindows(String path) {
        return path.startsWith("\\\\")
                || DRIVE.matcher(path).lookingAt()
                || WSL_SHARE.matcher(path).lookingAt();
    }

    /** Whether a path is on Windows, or on one of its drives as WSL sees that. */
    private static boolean ignoresCase(String path) {
        return isWindows(path) || MOUNTED_DRIVE.matcher(path).lookingAt();
    }

    /** What all spellings of a folder share. The dots are taken out, or {@code /a/../b} would be under {@code /a}. */
    public static String identity(String path) {
        String plain = resolve(null, path);
        plain = plain.endsWith(isWindows(plain) ? "\\" : "/") ? plain.substring(0, plain.length() - 1) : plain;
        return ignoresCase(plain) ? plain.toLowerCase(Locale.ROOT) : plain;
    }

    /** The identities of a folder and of those above it. */
    public static List<String> withThoseAbove(String path) {
        String folder = identity(path);
        char separator = isWindows(path) ? '\\' : '/';
        var folders = new ArrayList<String>();
        for (int end = folder.length(); end >= 0; end = folder.lastIndexOf(separator, end - 1)) {
            folders.add(folder.substring(0, end));
        }
        return folders;
    }
}
