package dev.turnlog.client;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a {@link Follower} starts, and what it follows. */
public final class From {
    final boolean now;
    final @Nullable Position position;
    final @Nullable String group;
    final @Nullable Path cache;
    final @Nullable String threadId;

    private From(
            boolean now,
            @Nullable Position position,
            @Nullable String group,
            @Nullable Path cache,
            @Nullable String threadId) {
        this.now = now;
        this.position = position;
        this.group = group;
        this.cache = cache;
        this.threadId = threadId;
    }

    /** Every thread as it is now, then each change. */
    public static From start() {
        return new From(false, null, null, null, null);
    }

    /** Only what changes from now on. */
    public static From now() {
        return new From(true, null, null, null, null);
    }

    /** What has changed since a position that a follower gave. */
    public static From position(Position saved) {
        return new From(false, saved, null, null, null);
    }

    /** A share of the threads, from where {@link Follower#save} left this consumer group, else from the start. */
    public static From group(String groupId) {
        return new From(false, null, groupId, null, null);
    }

    /**
     * From where {@link Follower#save} left this folder, else from the start. The follower keeps its copy of the topics
     * there, so it resumes without reading them again.
     */
    public static From cache(Path folder) {
        return new From(false, null, null, folder, null);
    }

    /** The same for one thread, reading only its partition. */
    public From onlyThread(String id) {
        if (group != null || cache != null) {
            throw new IllegalArgumentException("a group or a cache holds all threads");
        }
        return new From(now, position, null, null, id);
    }
}
