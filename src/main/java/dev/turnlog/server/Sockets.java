package dev.turnlog.server;

import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.support.Daemons;
import dev.turnlog.support.Json;
import io.javalin.websocket.WsConfig;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The open sockets. */
final class Sockets {
    private static final int CLIENTS = 256;

    private final HistoryCache cache;
    private final Capacity capacity;
    private final Access access;
    private final Audit audit;
    private final ChangeFeeds feeds = new ChangeFeeds();
    private final Map<String, SocketClient> clients = new ConcurrentHashMap<>();

    Sockets(HistoryCache cache, Capacity capacity, Access access, Audit audit) {
        this.audit = audit;
        this.capacity = capacity;
        this.cache = cache;
        this.access = access;
        cache.listen(feeds::changed);
        cache.listenToRows(feeds::rowChanged);
    }

    void tokensChanged() {
        feeds.dropUnused();
        clients.values().forEach(client -> client.mailbox.tokensChanged());
    }

    void endExpired() {
        clients.values().stream()
                .filter(client -> client.login.hasExpired())
                .forEach(client -> client.mailbox.tokensChanged());
    }

    void configure(WsConfig socket) {
        socket.onConnect(context -> {
            if (clients.size() >= CLIENTS) {
                context.closeSession(1013, "too many clients");
                return;
            }
            var client = new SocketClient(
                    context.session,
                    new SocketLogin(
                            access,
                            audit,
                            cache,
                            Access.bearerIn(context.header("Authorization")),
                            ((InetSocketAddress) context.session.getRemoteSocketAddress())
                                    .getAddress()
                                    .getHostAddress()),
                    feeds,
                    capacity);
            clients.put(context.sessionId(), client);
            Daemons.start("socket", client);
        });
        socket.onMessage(context -> {
            SocketClient client = clients.get(context.sessionId());
            if (client != null && !client.mailbox.request(Json.objectIn(context.message()))) {
                context.closeSession(1008, "too many requests");
            }
        });
        socket.onClose(context -> drop(context.sessionId()));
        socket.onError(context -> drop(context.sessionId()));
    }

    private void drop(String id) {
        SocketClient client = clients.remove(id);
        if (client != null) {
            client.mailbox.close();
        }
    }
}
