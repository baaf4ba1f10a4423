package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ListedThread;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.search.TextSearch;
import dev.turnlog.read.search.ThreadIndex;
import dev.turnlog.support.Json;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The HTTP routes. {@code openapi.json} describes them. */
final class Api {

    private static final Set<String> IMAGE_TYPES = Set.of("image/png", "image/jpeg", "image/gif", "image/webp");

    /** Long enough to ride out a burst of short answers, and too short for waiting requests to use up Jetty's threads. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    private final Capacity capacity;
    private final Prices prices;

    private interface Answer {
        void write(Context context, ScopedHistory history, Capacity.Place place) throws IOException;
    }

    private interface Reading {
        void from(StoredConversation conversation) throws IOException;
    }

    Api(Capacity capacity, Prices prices) {
        this.capacity = capacity;
        this.prices = prices;
    }

    Map<String, Route> routes() {
        return Map.of(
                "/api/threads",
                bounded(this::threads),
                "/api/threads/{id}",
                bounded(this::thread),
                "/api/threads/{id}/messages",
                bounded(this::messages),
                "/api/threads/{id}/payload",
                bounded(this::payload),
                "/api/threads/{id}/images/{sha256}",
                bounded(this::image),
                "/api/turns",
                bounded(new RowsRoute(Table.TURNS)::answer),
                "/api/calls",
                bounded(new RowsRoute(Table.CALLS)::answer),
                "/api/search",
                bounded(this::search),
                "/api/usage",
                bounded(new UsageRoute(prices)::answer));
    }

    /** A route writes its answer before it returns, so its place is held for as long as its memory is. */
    private Route bounded(Answer answer) {
        return new Route.History((context, history) -> {
            try (Capacity.Place place = capacity.enter(PATIENCE)) {
                answer.write(context, history, place);
            }
        });
    }

    private void threads(Context context, ScopedHistory history, Capacity.Place place) throws IOException {
        history.page(
                Parameters.filter(context, "status", history),
                context.queryParam("before"),
                Parameters.limit(context, 50),
                (rows, older) -> {
                    rows.forEach(row -> place.admit(row.listed()));
                    JsonObjects.write(jsonBody(context), JsonFormat.Variant.EXPORT, (format, json) -> {
                        json.writeArrayFieldStart("threads");
                        for (ThreadIndex.Row row : rows) {
                            ListedThread listed = row.listed().load();
                            format.thread(
                                    listed.thread(),
                                    listed.row(),
                                    listed.thread().messageCount(),
                                    true);
                        }
                        json.writeEndArray();
                        json.writeStringField("older", older);
                    });
                    return true;
                });
    }

    private void thread(Context context, ScopedHistory history, Capacity.Place place) {
        View view = Parameters.view(context);
        read(context, history, place, conversation -> {
            HistoryThread thread = place.admit(conversation.head()).load();
            var format = new JsonFormat(jsonBody(context)).within(conversation);
            format.line(json -> format.thread(thread, conversation.count(view), true));
        });
    }

    private void messages(Context context, ScopedHistory history, Capacity.Place place) {
        View view = Parameters.view(context);
        int limit = Parameters.limit(context, 24);
        read(context, history, place, conversation -> {
            StoredConversation.ItemPage page = conversation.items(
                    view, context.queryParam("before"), limit, "true".equals(context.queryParam("notes")));
            JsonObjects.Fields messages = JsonObjects.messages(page.items(), place);
            JsonObjects.write(jsonBody(context), new CutPayloads(view), (format, json) -> {
                messages.write(format.within(conversation), json);
                json.writeStringField("older", page.older());
                json.writeNumberField("total", conversation.count(view));
            });
        });
    }

    private void payload(Context context, ScopedHistory history, Capacity.Place place) {
        View view = Parameters.view(context);
        String address = Parameters.required(context, "part");
        String field = Parameters.required(context, "field");
        if (!address.matches("\\d{1,9}(\\.\\d{1,9})?") || !field.matches("input|output")) {
            throw new BadRequestResponse("part is like 3 or 3.1, and field is input or output");
        }
        read(context, history, place, conversation -> {
            String text = conversation
                    .messageItem(view, Parameters.required(context, "message"))
                    .flatMap(item -> tool(place.admit(item.entry()).load().parts(), address))
                    .map(tool -> field.equals("input") ? tool.input() : tool.output())
                    .orElseThrow(() -> new NotFoundResponse("no such tool " + field));
            // The buffer keeps the encoder from copying the whole text.
            var out = new BufferedWriter(new OutputStreamWriter(download(context, "text/plain; charset=utf-8"), UTF_8));
            out.write(text);
            out.close();
        });
    }

    private static Optional<MessagePart.ToolPart> tool(List<? extends MessagePart> parts, String address) {
        int dot = address.indexOf('.');
        int index = Integer.parseInt(dot < 0 ? address : address.substring(0, dot));
        if (index >= parts.size() || !(parts.get(index) instanceof MessagePart.ToolPart tool)) {
            return Optional.empty();
        }
        return dot < 0 ? Optional.of(tool) : tool(tool.children(), address.substring(dot + 1));
    }

    private void image(Context context, ScopedHistory history, Capacity.Place place) {
        String type = requireNonNullElse(context.queryParam("type"), "");
        read(context, history, place, conversation -> {
            List<Unread<byte[]>> chunks = conversation.chunks(context.pathParam("sha256"));
            if (chunks.isEmpty()) {
                throw new NotFoundResponse("no such image");
            }
            chunks.forEach(place::admit);
            OutputStream out = download(context, IMAGE_TYPES.contains(type) ? type : "application/octet-stream");
            for (Unread<byte[]> chunk : chunks) {
                out.write(chunk.load());
            }
        });
    }

    /** Sends stored bytes as a download, so that a browser never runs them as a web page, whatever they hold. */
    private static OutputStream download(Context context, String type) throws IOException {
        return context.header("Content-Security-Policy", "default-src 'none'; sandbox")
                .header("Content-Disposition", "attachment")
                .contentType(type)
                .res()
                .getOutputStream();
    }

    private void search(Context context, ScopedHistory history, Capacity.Place place) throws IOException {
        ObjectNode body = Json.object().put("indexed", history.isIndexed());
        body.putArray("hits")
                .addAll(history.search(Parameters.required(context, "q"), Parameters.limit(context, 20)).stream()
                        .map(TextSearch.Hit::json)
                        .toList());
        send(context, body);
    }

    private void read(Context context, ScopedHistory history, Capacity.Place place, Reading reading) {
        Optional<Boolean> found = history.read(context.pathParam("id"), conversation -> {
            place.holdIndex(conversation.indexBytes());
            try {
                reading.from(conversation);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return true;
        });
        if (found.isEmpty()) {
            throw new NotFoundResponse("no such thread");
        }
    }

    static void send(Context context, JsonNode body) {
        new JsonFormat(jsonBody(context)).line(body);
    }

    static OutputStream jsonBody(Context context) {
        try {
            return context.contentType("application/json").res().getOutputStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
