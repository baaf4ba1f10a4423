package dev.turnlog.records;

/** Record keys. Each opens with its thread's id, which alone decides the partition. */
public final class Keys {
    private Keys() {}

    /** What follows the thread id in an entry's key. Notes have their own separator, as a message can have any id. */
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
}
