package dev.turnlog.rules.rollout;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a rollout's file name says. A revert's file has a rollout id of its own after the thread's. */
public record RolloutName(
        String plainName,
        @Nullable String threadId,
        @Nullable String revertId) {
    private static final String UUID_FORM = "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}";
    private static final Pattern IDS = Pattern.compile("-(" + UUID_FORM + ")(?:_(" + UUID_FORM + "))?\\.jsonl$");
    private static final String COMPRESSED = ".zst";

    public static boolean isRollout(String fileName) {
        return fileName.startsWith("rollout-")
                && (fileName.endsWith(".jsonl") || fileName.endsWith(".jsonl" + COMPRESSED));
    }

    public static boolean isCompressed(String fileName) {
        return fileName.endsWith(COMPRESSED);
    }

    public static RolloutName of(String fileName) {
        String plain =
                isCompressed(fileName) ? fileName.substring(0, fileName.length() - COMPRESSED.length()) : fileName;
        Matcher ids = IDS.matcher(plain);
        return ids.find() ? new RolloutName(plain, ids.group(1), ids.group(2)) : new RolloutName(plain, null, null);
    }
}
