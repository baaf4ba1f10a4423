package dev.turnlog.history;

import dev.turnlog.model.Config;
import org.jspecify.annotations.Nullable;

/** What a transcript says about its thread: where it came from, its times, its name and its settings. */
public final class Description {
    public @Nullable String forkedFrom;
    public @Nullable String parentThreadId;
    public @Nullable String agentName;
    public @Nullable String agentVersion;
    public @Nullable String createdAt;
    public @Nullable String updatedAt;
    /** The name that the transcript itself gives the thread. */
    public @Nullable String name;

    public Config config = Config.UNKNOWN;

    /** If this is said several times, the first that has a time counts. */
    public void created(@Nullable String timestamp, @Nullable String version, @Nullable String folder) {
        if (createdAt == null) {
            agentVersion = version;
            createdAt = timestamp;
            updatedAt = timestamp;
            configure(new Config(null, folder, null, null, null));
        }
    }

    /**
     * Names the thread that it was forked from, and if it is a sub-agent, its parent and its own name. The first of
     * each counts.
     */
    public void relate(@Nullable String forkedThread, @Nullable String parent, @Nullable String name) {
        forkedFrom = forkedFrom != null ? forkedFrom : forkedThread;
        parentThreadId = parentThreadId != null ? parentThreadId : parent;
        agentName = agentName != null ? agentName : name;
    }

    /** Names the thread that it was forked from. Unlike in {@link #relate}, the last one counts. */
    public void forked(String from) {
        forkedFrom = from;
    }

    public void rename(String title) {
        name = title;
    }

    public void configure(Config changes) {
        config = config.updatedBy(changes);
    }
}
