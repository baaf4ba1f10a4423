package dev.turnlog.engine.store;

import dev.turnlog.records.Attribution;
import org.jspecify.annotations.Nullable;

/** One host that has shipped a thread. {@code schemas/OriginState.avsc} explains the fields. */
public final class OriginState {
    public String host = "";
    public @Nullable String path;
    public long pathModified;
    public Attribution attribution = Attribution.NONE;
    public long firstSeenAt = Long.MAX_VALUE;
    public boolean isFirst;
    public String rewrites = "[]";
}
