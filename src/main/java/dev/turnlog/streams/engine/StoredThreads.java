package dev.turnlog.streams.engine;

import dev.turnlog.records.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Walks over the threads of a store, and deletes their rows, in pieces of bounded size. */
record StoredThreads(ByteStore store) {
    private static final int DELETED_AT_ONCE = 1000;

    /** The first thread whose id sorts at or after the cursor. It jumps over each thread's other rows. */
    Optional<String> next(String cursor) {
        String from = cursor.isEmpty() ? "0" : cursor;
        while (true) {
            List<String> first = keys(from, "~", 1);
            if (first.isEmpty() || first.get(0).indexOf('/') < 0) {
                return first.stream().findFirst();
            }
            // The digit 0 is the character after the slash.
            from = Keys.threadOf(first.get(0)) + "0";
        }
    }

    /** The cursor that leads to the thread after this one. */
    static String after(String threadId) {
        return threadId + "\0";
    }

    /** Deletes some rows of a build, and returns whether those were its last. */
    boolean deleteSome(String threadId, long build) {
        int left = DELETED_AT_ONCE;
        for (StoreTable<?, ?> table : StoreTables.OF_A_BUILD) {
            String prefix = StoreTables.buildPrefix(threadId, build) + table.name;
            for (String key : keys(prefix + "/", prefix + "0", left)) {
                store.put(key, null);
                left--;
            }
            if (left == 0) {
                return false;
            }
        }
        return true;
    }

    private List<String> keys(String from, String to, int most) {
        var keys = new ArrayList<String>();
        store.scan(from, to, (key, value) -> keys.add(key) && keys.size() < most);
        return keys;
    }
}
