package dev.turnlog.support;

import java.util.regex.Pattern;

/**
 * The size limits past which turnlog refuses input. Each is above the largest input that has been publicly reported.
 */
public final class Limits {
    /** Bytes in one rollout line. */
    public static final int LINE_BYTES = 256 << 20;

    /** Characters that are kept from one line, or from one message of a snapshot. */
    public static final int KEPT_CHARS = 48 << 20;

    public static final int SNAPSHOT_BYTES = 256 << 20;

    public static final int SNAPSHOT_MESSAGES = 1_000_000;

    /** The most images that one line may hold. */
    public static final int LINE_IMAGES = 10_000;

    /** The most bytes in a value that is stored or sent. A broker refuses a little more, which would stop every thread. */
    public static final int VALUE_BYTES = 1_000_000;

    /** Levels of nesting in a JSON value. */
    public static final int NESTING = 500;

    /** Characters in an id, a tool's or model's name, or a timestamp. */
    public static final int NAME_CHARS = 512;

    public static final int PATH_CHARS = 4096;

    /** Files in one chain of {@code history_base} links, by which a rollout continues another file. */
    public static final int CHAIN_FILES = 1000;

    /**
     * Raw bytes in one Kafka record. This is half of a default broker's limit, which leaves room for the other fields.
     */
    public static final int CHUNK_BYTES = 512 << 10;

    private static final Pattern THREAD_ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]{0,127}");

    private Limits() {}

    /** Whether an id is safe to use. Record keys begin with a thread id, so it must not contain a key separator. */
    public static boolean isThreadId(String id) {
        return THREAD_ID.matcher(id).matches();
    }

    public static String checkedHost(String name) {
        if (name.isBlank() || name.length() > NAME_CHARS) {
            throw new WrongInput("a host's name has 1 to " + NAME_CHARS + " characters");
        }
        return name;
    }
}
