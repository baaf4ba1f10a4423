package dev.turnlog.support;

import java.util.regex.Pattern;

/** What turnlog refuses. Each limit is above the largest input on public record. */
public final class Limits {
    /** Bytes in one rollout line. */
    public static final int LINE_BYTES = 256 << 20;

    /** Characters that are kept from one line, or from one message of a snapshot. */
    public static final int KEPT_CHARS = 48 << 20;

    public static final int SNAPSHOT_BYTES = 256 << 20;

    /** Levels of JSON. */
    public static final int NESTING = 500;

    /** Characters in an id, a tool's or model's name, or a timestamp. */
    public static final int NAME_CHARS = 512;

    public static final int PATH_CHARS = 4096;

    /** Files in one chain of {@code history_base} links. */
    public static final int CHAIN_FILES = 1000;

    /** Raw bytes in one record: half of a default broker's limit, which leaves room for any envelope. */
    public static final int CHUNK_BYTES = 512 << 10;

    private static final Pattern THREAD_ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");

    private Limits() {}

    /** Thread ids open record keys, so they must not hold the separator. */
    public static boolean isThreadId(String id) {
        return THREAD_ID.matcher(id).matches();
    }
}
