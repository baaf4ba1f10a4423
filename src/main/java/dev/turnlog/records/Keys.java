package dev.turnlog.records;

import java.util.OptionalInt;

/** Builds and splits record keys. Each key begins with a thread id, and that id alone decides the partition. */
public final class Keys {
    private static final String PARTITION_MARK = "!";

    /**
     * A message id that is only ever a tombstone in the history. It tells readers of an erasure even after the thread has
     * returned, and compaction has taken the other tombstones.
     */
    public static final String ERASED_ID = "!erased";

    private Keys() {}

    /**
     * Returns the part of a message's or note's key that follows the thread id. Notes have their own separator, because
     * a message may have any id and could otherwise collide with a note.
     */
    public static String suffix(String id, boolean note) {
        return (note ? "#" : "/") + id;
    }

    public static String content(String threadId, String sha256, int chunk) {
        return threadId + "/" + sha256 + "/" + chunk;
    }

    public static String snapshotReceipt(String threadId) {
        return threadId + "/snapshot";
    }

    public static String threadOf(String key) {
        for (int i = 0; i < key.length(); i++) {
            if (key.charAt(i) == '/' || key.charAt(i) == '#') {
                return key.substring(0, i);
            }
        }
        return key;
    }

    /** The key of a record that is about a partition and no thread. No thread id opens with its first character. */
    public static String ofPartition(int partition, String name) {
        return PARTITION_MARK + partition + "/" + name;
    }

    /** The partition that such a key names. It is empty for a thread's key. */
    public static OptionalInt partitionIn(String key) {
        return key.startsWith(PARTITION_MARK)
                ? OptionalInt.of(Integer.parseInt(threadOf(key).substring(1)))
                : OptionalInt.empty();
    }

    public static boolean isTally(String key) {
        return key.endsWith("/tally");
    }

    public static String tally(String threadId) {
        return threadId + "/tally";
    }
}
