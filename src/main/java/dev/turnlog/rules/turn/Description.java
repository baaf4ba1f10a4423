package dev.turnlog.rules.turn;

import dev.turnlog.model.Config;
import dev.turnlog.rules.rollout.Event;
import org.jspecify.annotations.Nullable;

/**
 * What a thread's header and settings say about it. A thread that was reverted has several headers: the first to give a
 * value counts. Of the settings, the latest count.
 */
public final class Description {
    public @Nullable String forkedFrom;
    public @Nullable String parentThreadId;
    public @Nullable String agentName;
    public @Nullable String codexVersion;
    public @Nullable String createdAt;
    public @Nullable String updatedAt;
    public Config config = Config.UNKNOWN;

    void read(Event.Header header) {
        if (createdAt == null) {
            codexVersion = header.codexVersion();
            createdAt = header.timestamp();
            updatedAt = header.timestamp();
            configure(new Config(null, header.cwd(), null, null, null));
        }
        forkedFrom = forkedFrom != null ? forkedFrom : header.forkedFrom();
        parentThreadId = parentThreadId != null ? parentThreadId : header.parentThreadId();
        agentName = agentName != null ? agentName : header.agentName();
    }

    void configure(Config changes) {
        config = config.updatedBy(changes);
    }

    void lineWrittenAt(@Nullable String timestamp) {
        updatedAt = timestamp != null ? timestamp : updatedAt;
    }
}
