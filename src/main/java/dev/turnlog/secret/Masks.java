package dev.turnlog.secret;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells copies of a file that were masked by different rules from copies that say different things. */
public final class Masks {
    private static final int WINDOW = 1 << 20;

    /** More than the longest label, so that none is cut at a window's edge. */
    private static final int MARGIN = 64;

    /** The bytes of a mask, read as Latin-1. A NUL counts too, since it only stands where a crash has lost bytes. */
    private static final Pattern MASK = Pattern.compile("[*\\x00]++|[\\[{](?:redacted:)?(?:pattern-\\d{1,4}|"
            + Masker.FAILED + "|"
            + BuiltInRules.ALL.stream().map(BuiltInRule::name).distinct().collect(Collectors.joining("|"))
            + ")[]}]|\\\\u(?:002a|00d7|2022|d83d|dd12)|"
            + new String("×|•|🔒".getBytes(UTF_8), ISO_8859_1));

    private Masks() {}

    /** Whether one of the two has a mask wherever they differ, in that many first bytes, which both must have. */
    public static boolean areOnlyDifference(InputStream one, InputStream other, long length) throws IOException {
        String first = "";
        String second = "";
        for (long done = 0; done < length; done += WINDOW) {
            int count = (int) Math.min(WINDOW, length - done);
            first = tail(first) + new String(one.readNBytes(count), ISO_8859_1);
            second = tail(second) + new String(other.readNBytes(count), ISO_8859_1);
            if (first.length() != second.length()
                    || !agree(
                            first,
                            second,
                            done == 0 ? 0 : MARGIN,
                            first.length() - (done + count == length ? 0 : MARGIN))) {
                return false;
            }
        }
        return true;
    }

    /** The same for two texts. */
    public static boolean areOnlyDifference(String one, String other) {
        String first = new String(one.getBytes(UTF_8), ISO_8859_1);
        String second = new String(other.getBytes(UTF_8), ISO_8859_1);
        return first.length() == second.length() && agree(first, second, 0, first.length());
    }

    private static String tail(String window) {
        return window.substring(Math.max(0, window.length() - 2 * MARGIN));
    }

    private static boolean agree(String first, String second, int from, int to) {
        if (first.regionMatches(from, second, from, to - from)) {
            return true;
        }
        var masked = new BitSet();
        Stream.of(first, second)
                .flatMap(text -> MASK.matcher(text).results())
                .forEach(mask -> masked.set(mask.start(), mask.end()));
        return IntStream.range(from, to).allMatch(i -> first.charAt(i) == second.charAt(i) || masked.get(i));
    }
}
