package dev.turnlog.support;

import java.util.Locale;
import java.util.regex.Pattern;

/** Works on the addresses of git repositories. */
public final class Repositories {
    /** What a repository's addresses for HTTPS and SSH differ in. */
    private static final Pattern ACCESS = Pattern.compile(
            "^(?:[a-z+]+://)?(?:[^/@]+@)?(?:(?:www|ssh|altssh)\\.(?=[^/:.]+\\.))?([^/:]{2,})(?::\\d+(?=/)|:)?/*");

    /** Azure DevOps also has another path for each. */
    private static final Pattern AZURE_STEP = Pattern.compile("(?<=^dev\\.azure\\.com)/v3(?=/)|/_git(?=/)");

    private static final Pattern ENDING = Pattern.compile("(\\.git)?/{0,9}$");

    private Repositories() {}

    /** What all addresses of a repository share, such as {@code github.com/acme/shop}. Its hosts ignore case. */
    public static String identity(String address) {
        String place = ACCESS.matcher(address.toLowerCase(Locale.ROOT)).replaceFirst("$1/");
        return ENDING.matcher(AZURE_STEP.matcher(place).replaceAll("")).replaceFirst("");
    }

    /** Whether a name is the repository's address, or an end of it such as {@code acme/shop}. */
    public static boolean isNamed(String address, String name) {
        return ("/" + identity(address)).endsWith("/" + identity(name));
    }
}
