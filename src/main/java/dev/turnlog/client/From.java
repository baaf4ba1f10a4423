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

    /** Delivers every thread as it is now, and then each change. */
    public static From start() {
        return new From(false, null, null, null, null);
    }

    /** Delivers only what changes from now on. */
    public static From now() {
        return new From(true, null, null, null, null);
    }

    /** Delivers what has changed since a position that {@link Follower#position} returned. */
    public static From position(Position saved) {
        return new From(false, saved, null, null, null);
    }

    /**
     * Joins a consumer group, and follows this member's share of the threads. It resumes where {@link Follower#save}
     * left the group, or else from the start.
     */
    public static From group(String groupId) {
        return new From(false, null, groupId, null, null);
    }

    /**
     * Resumes where {@link Follower#save} left this folder, or else from the start. The follower keeps its copy of the
     * topics in the folder, so it does not have to read them again.
     */
    public static From cache(Path folder) {
        return new From(false, null, null, folder, null);
    }

    /** Follows only one thread, and reads only its partition. This cannot be combined with a group or a cache. */
    public From onlyThread(String id) {
        if (group != null || cache != null) {
            throw new IllegalArgumentException("a group or a cache holds all threads");
        }
        return new From(now, position, null, null, id);
    }
}
