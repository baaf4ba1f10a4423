package dev.turnlog.server;

import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.read.search.HistoryCache;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.Handler;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.http.UnauthorizedResponse;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lets a request through to its route if its token may ask there. */
final class Gate {
    private final Access access;
    private final Audit audit;
    private final Parameters known = new Parameters();
    private final @Nullable HistoryCache cache;

    Gate(Access access, Audit audit, @Nullable HistoryCache cache) {
        this.access = access;
        this.audit = audit;
        this.cache = cache;
    }

    Handler before(String path, Route route) {
        Consumer<Context> parameters = known.checkOf(path);
        if (route instanceof Route.Open open) {
            return context -> {
                parameters.accept(context);
                open.handler().handle(context);
            };
        }
        return context -> {
            Audit.Trail trail = admit(context, path, route instanceof Route.Shipping);
            Scope scope = trail.pass.scope();
            parameters.accept(context);
            if (route instanceof Route.Monitoring monitoring && scope.metrics()) {
                monitoring.handler().answer(context, scope.isAll());
            } else if (route instanceof Route.WholeSet whole && scope.isAll()) {
                whole.handler().handle(context);
            } else if (route instanceof Route.History history && scope.threads() != null) {
                history.handler().answer(context, loaded(scope.threads(), trail));
            } else if (route instanceof Route.Shipping shipping && scope.sender() != null) {
                shipping.handler().answer(context, scope.sender());
            } else {
                trail.refused();
                throw new ForbiddenResponse(refusal(route, scope));
            }
        };
    }

    private static String refusal(Route route, Scope scope) {
        if (route instanceof Route.Shipping) {
            return "shipping needs a token whose scope is \"ship\"";
        }
        return scope.sender() != null
                ? "this token is for shipping alone"
                : scope.metrics()
                        ? "this token is for /metrics alone"
                        : "this route tells of all threads, and this token is limited to some";
    }

    private Audit.Trail admit(Context context, String path, boolean ships) {
        String token = Access.bearerIn(context.header("Authorization"));
        // A fleet's file is large and its requests are many, so a sender that is known goes by the last look of the
        // TokenWatch.
        if (!ships || access.passOf(token).isEmpty()) {
            access.rereadTokens();
        }
        return audit.admit(token, path, context.ip()).orElseThrow(() -> {
            context.header("WWW-Authenticate", "Bearer");
            return new UnauthorizedResponse("send the token as Authorization: Bearer");
        });
    }

    private ScopedHistory loaded(ThreadScope scope, Audit.Trail trail) {
        if (cache == null || !cache.isReady()) {
            throw new ServiceUnavailableResponse("the history is still being loaded");
        }
        return new ScopedHistory(cache, scope, trail);
    }
}
