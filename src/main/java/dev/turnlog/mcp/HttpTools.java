package dev.turnlog.mcp;

import static java.util.Objects.requireNonNull;

import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.search.IndexedHistory;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.HttpServletStatelessServerTransport;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;

/** Serves the tools over HTTP. It keeps no session, so each request is answered for the token that it has itself. */
public final class HttpTools {
    public static final String PATH = "/mcp";

    private static final String ASKER = Asker.class.getName();

    private final HttpServletStatelessServerTransport transport;

    private record Asker(IndexedHistory history, Consumer<Unread<?>> admit) {}

    public HttpTools(int requestBytes) {
        transport = HttpServletStatelessServerTransport.builder()
                .messageEndpoint(PATH)
                .maxRequestSize(requestBytes)
                .contextExtractor(request -> McpTransportContext.create(Map.of(ASKER, request.getAttribute(ASKER))))
                .build();
        var server = McpServer.sync(transport)
                .serverInfo("turnlog", Tools.version())
                .instructions(Tools.INSTRUCTIONS)
                .capabilities(Tools.capabilities())
                .immediateExecution(true);
        Tools.descriptions()
                .forEach(tool -> server.toolCall(tool, (context, request) -> {
                    var asker = (Asker) requireNonNull(context.get(ASKER));
                    return Tools.guarded(() -> Tools.answer(request, asker.history(), asker.admit()));
                }));
        server.build();
    }

    /** {@code admit} is told of each value before it is loaded, and may refuse it with a {@link Failure}. */
    public void answer(
            HttpServletRequest request, HttpServletResponse response, IndexedHistory history, Consumer<Unread<?>> admit)
            throws IOException {
        request.setAttribute(ASKER, new Asker(history, admit));
        try {
            transport.service(request, response);
        } catch (ServletException e) {
            throw new IOException(e);
        }
    }
}
