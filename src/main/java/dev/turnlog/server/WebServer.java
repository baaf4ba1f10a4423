package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.gateway.Gateway;
import dev.turnlog.mcp.HttpTools;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.read.search.IndexedHistory;
import dev.turnlog.support.Json;
import dev.turnlog.support.WrongInput;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.HttpResponseException;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.ServiceUnavailableResponse;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EofException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Serves health and metrics for any role. Given a cache of the history, it also serves the API, socket and viewer.
 * Given a gateway, it also serves the routes for shipping.
 */
public final class WebServer implements AutoCloseable {
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
                    + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    private static final Map<String, String> VIEWER_TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");
    static final int REQUEST_BYTES = 16 << 10;

    private final Access access;
    private final Audit audit;
    private final Capacity capacity;
    private final Capacity scrapes = new Capacity(8, 0);
    private final Metrics metrics;
    private final Map<String, Route> table;
    private final @Nullable Sockets sockets;
    private final @Nullable TokenWatch tokenWatch;
    private final Javalin javalin;
    private final boolean hasGateway;

    public WebServer(Access access, @Nullable HistoryCache cache, Metrics metrics, Prices prices) {
        this(access, cache, null, metrics, prices);
    }

    public WebServer(
            Access access, @Nullable HistoryCache cache, @Nullable Gateway gateway, Metrics metrics, Prices prices) {
        this(access, cache, gateway, metrics, prices, Capacity.ofHeap());
    }

    WebServer(
            Access access,
            @Nullable HistoryCache cache,
            @Nullable Gateway gateway,
            Metrics metrics,
            Prices prices,
            Capacity capacity) {
        this.access = access;
        this.audit = new Audit(access);
        this.capacity = capacity;
        this.metrics = metrics;
        this.hasGateway = gateway != null;
        this.table = table(cache, gateway, prices);
        this.sockets = cache == null ? null : new Sockets(cache, capacity, access, audit);
        this.javalin = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.http.maxRequestSize = REQUEST_BYTES;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.jetty.modifyHttpConfiguration(http -> http.setRequestHeaderSize(REQUEST_BYTES));
            config.jetty.modifyServer(server -> server.setErrorHandler(new JsonErrors()));
            config.jetty.modifyWebSocketServletFactory(factory -> {
                factory.setMaxTextMessageSize(REQUEST_BYTES);
                factory.setMaxBinaryMessageSize(REQUEST_BYTES);
                factory.setIdleTimeout(Duration.ofSeconds(90));
            });
            routes(config.routes, cache);
        });
        try {
            javalin.start(access.address().getHostAddress(), access.port());
        } catch (JavalinException e) {
            throw new Failure(
                    "cannot listen on " + access + "; the port is in use or not allowed, so choose another --port", e);
        }
        TokenFile tokens = access.tokens();
        if (tokens != null) {
            metrics.tokenFile(tokens::isRefused);
        }
        this.tokenWatch = tokens == null ? null : new TokenWatch(tokens, sockets);
    }

    private void routes(RoutesConfig routes, @Nullable HistoryCache cache) {
        routes.before(this::guard);
        routes.exception(
                HttpResponseException.class,
                (e, context) -> error(context, e.getStatus(), String.valueOf(e.getMessage())));
        routes.exception(WrongInput.class, (e, context) -> error(context, 400, String.valueOf(e.getMessage())));
        routes.exception(
                IndexedHistory.NoTable.class, (e, context) -> error(context, 409, String.valueOf(e.getMessage())));
        List.of(Capacity.Full.class, AuditLog.Unwritten.class, IssuerKeys.Unreachable.class)
                .forEach(passing ->
                        routes.exception(passing, (e, context) -> error(context, 503, String.valueOf(e.getMessage()))));
        routes.exception(Exception.class, (e, context) -> {
            if (!isClientGone(e)) {
                LoggerFactory.getLogger(WebServer.class).error("a request failed", e);
            }
            error(context, 500, "the server failed; its log has the cause");
        });
        var gate = new Gate(access, audit, cache);
        table.forEach((path, route) -> {
            if (route instanceof Route.Shipping || path.equals(HttpTools.PATH)) {
                routes.post(path, gate.before(path, route));
            }
            if (!(route instanceof Route.Shipping)) {
                routes.get(path, gate.before(path, route));
            }
        });
        if (sockets != null) {

            routes.wsBeforeUpgrade(this::guard);
            routes.ws("/ws", sockets::configure);
        }
    }

    private Map<String, Route> table(@Nullable HistoryCache cache, @Nullable Gateway gateway, Prices prices) {
        var routes = new HashMap<String, Route>();
        // A restart would not help a process that is loading, so that is alive.
        routes.put(
                "/healthz",
                new Route.Open(context ->
                        health(context, cache, cache != null && cache.isReady() ? cache.problem() : Optional.empty())));
        routes.put(
                "/readyz",
                new Route.Open(context -> health(
                        context,
                        cache,
                        Optional.ofNullable(gateway)
                                .map(Gateway::problem)
                                .or(() -> Optional.ofNullable(cache).flatMap(HistoryCache::problem)))));
        routes.put("/metrics", new Route.Monitoring(this::scrape));
        if (gateway != null) {
            routes.putAll(new IngestRoutes(gateway).routes());
        }
        if (gateway != null || cache != null) {
            routes.put(
                    "/openapi.json", new Route.Open(context -> resource(context, "openapi.json", "application/json")));
        }
        if (cache != null) {
            routes.putAll(new Api(capacity, prices).routes());
            routes.put("/api/status", new Route.WholeSet(this::status));
            routes.put(
                    "/api/progress",
                    new Route.History((context, history) -> progress(context, history.scope(), cache)));
            routes.put("/", new Route.Open(context -> viewerFile(context, "index.html")));
            routes.put("/viewer/{file}", new Route.Open(context -> viewerFile(context, context.pathParam("file"))));
        }
        return routes;
    }

    /** Every path that it answers. */
    Set<String> paths() {
        return Set.copyOf(table.keySet());
    }

    private void health(Context context, @Nullable HistoryCache cache, Optional<String> ofRole) {
        Optional<String> problem = metrics.problem().or(() -> ofRole);
        ObjectNode body = Json.object()
                .put("status", problem.isEmpty() ? "ok" : "failing")
                .put("problem", problem.orElse(null));
        Api.send(
                context.status(problem.isEmpty() ? 200 : 503),
                cache == null ? body : body.put("indexed", cache.isIndexed()));
    }

    /** The status comes from the topics, so it is served while the cache is still loading. */
    private void status(Context context) {
        Api.send(context, metrics.status().orElseThrow(WebServer::unreadable));
    }

    private void progress(Context context, ThreadScope scope, HistoryCache cache) {
        Api.send(
                context,
                metrics.progress()
                        .orElseThrow(WebServer::unreadable)
                        .json(cache.recordsOverdue(), scope.equals(ThreadScope.ALL)));
    }

    private static ServiceUnavailableResponse unreadable() {
        return new ServiceUnavailableResponse("the status cannot be read now; the log has any cause");
    }

    /** A few scrapes at a time are plenty. They take no place of the API's, so a busy server can still be watched. */
    @SuppressWarnings("try") // The place is only held.
    private void scrape(Context context, boolean mayNameThreads) throws IOException, InterruptedException {
        try (Capacity.Place place = scrapes.enter(Duration.ofSeconds(1))) {
            context.contentType("text/plain; version=0.0.4; charset=utf-8")
                    .res()
                    .getOutputStream()
                    .write((mayNameThreads ? metrics.scrape() : metrics.scrapeWithoutThreads()).getBytes(UTF_8));
        }
    }

    private void guard(Context context) {
        context.header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header("Cross-Origin-Resource-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        // No page can get a token to ship with, and a probe tells it nothing. So those need no list of names.
        if (!(table.get(context.path()) instanceof Route.Shipping)
                && !context.path().matches("/healthz|/readyz")
                && !access.allowsHost(context.header("Host"))) {
            throw new ForbiddenResponse("this host name is not allowed; see --allowed-hosts");
        }
        if (!access.allowsOrigin(context.header("Origin"), context.header("Host"))) {
            throw new ForbiddenResponse("this origin is not allowed; see --allowed-hosts");
        }
    }

    private static void viewerFile(Context context, String name) throws IOException {
        String type = name.matches("[a-z]+\\.[a-z]+") ? VIEWER_TYPES.get(name.substring(name.indexOf('.') + 1)) : null;
        if (type == null) {
            throw new NotFoundResponse("no such file");
        }
        resource(context, "viewer/" + name, type);
    }

    private static void resource(Context context, String name, String type) throws IOException {
        try (InputStream in = WebServer.class.getResourceAsStream(name)) {
            if (in == null) {
                throw new NotFoundResponse("no such file");
            }
            context.contentType(type + "; charset=utf-8").result(in.readAllBytes());
        }
    }

    /** Jetty reports a closed connection and one that took nothing for too long in these two ways. */
    private static boolean isClientGone(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof EofException
                        || failure instanceof TimeoutException
                        || isClientGone(failure.getCause()));
    }

    private static void error(Context context, int status, String message) {
        if (context.res().isCommitted()) {
            // Its status has gone out, so only a broken connection can tell the client that the answer is not whole.
            ServletContextRequest.getServletContextRequest(context.req())
                    .getServletChannel()
                    .abort(new IOException(message));
            return;
        }
        context.res().resetBuffer();
        if (status == 503) {
            context.header("Retry-After", "1");
        }
        Api.send(context.status(status), Json.object().put("error", message));
    }

    /** For requests that Jetty refuses before any route sees them, such as those past the size limit. */
    private static final class JsonErrors implements org.eclipse.jetty.server.Request.Handler {
        @Override
        public boolean handle(
                org.eclipse.jetty.server.Request request,
                org.eclipse.jetty.server.Response response,
                org.eclipse.jetty.util.Callback done) {
            response.getHeaders().put("Content-Type", "application/json");
            String body = Json.text(
                    Json.object().put("error", org.eclipse.jetty.http.HttpStatus.getMessage(response.getStatus())));
            response.write(true, UTF_8.encode(body), done);
            return true;
        }
    }

    public boolean hasGateway() {
        return hasGateway;
    }

    public boolean hasViewer() {
        return sockets != null;
    }

    public String url() {
        String host = access.address().isAnyLocalAddress()
                ? "127.0.0.1"
                : access.address().getHostAddress();
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + javalin.port();
    }

    @Override
    public void close() {
        if (tokenWatch != null) {
            tokenWatch.close();
        }
        javalin.stop();
        if (access.audit() != null) {
            access.audit().close();
        }
        metrics.close();
    }
}
