package dev.turnlog.server;

import static java.util.Objects.requireNonNull;

import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.read.search.HistoryCache;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The token that a socket has shown. What it may see is looked up for each frame, since the token file may change. */
final class SocketLogin {
    private final Access access;
    private final Audit audit;
    private final String address;

    /** The token of the request that opened the socket, as a proxy for sign-on sends it. */
    private final @Nullable String ofProxy;

    private final HistoryCache cache;
    private @Nullable String token;
    private @Nullable ThreadScope scope;
    private boolean scopeChanged;
    private volatile Audit.@Nullable Trail trail;

    /** The token reads no threads, or has ceased to. */
    static final class Refused extends IOException {}

    SocketLogin(Access access, Audit audit, HistoryCache cache, @Nullable String ofProxy, String address) {
        this.access = access;
        this.audit = audit;
        this.ofProxy = ofProxy;

        this.address = address;
        this.cache = cache;
    }

    void show(@Nullable String given) {
        access.rereadTokens();
        token = given == null || given.isEmpty() ? null : given;
    }

    /** Whether the client has yet to show a token. On a server without tokens it need not. */
    boolean isAwaited() {
        return token == null && access.tokens() != null;
    }

    ScopedHistory history() throws Refused {
        token = token != null ? token : ofProxy;
        Audit.Trail admitted = audit.admit(token, "/ws", address).orElseThrow(Refused::new);
        Audit.Trail kept = trail != null && trail.pass.equals(admitted.pass) ? requireNonNull(trail) : admitted;
        trail = kept;
        ThreadScope now = kept.pass.scope().threads();
        if (now == null) {
            kept.refused();
            throw new Refused();
        }
        scopeChanged |= !now.equals(scope);
        scope = now;
        return new ScopedHistory(cache, now, kept);
    }

    boolean hasExpired() {
        Audit.Trail last = trail;
        return last != null && last.pass.hasExpired();
    }

    /** Whether {@link #history} has had another scope since this was last asked, even if it has the old one again. */
    boolean takeScopeChange() {
        boolean changed = scopeChanged;
        scopeChanged = false;
        return changed;
    }

    boolean isHistoryReady() {
        return cache.isReady();
    }
}
