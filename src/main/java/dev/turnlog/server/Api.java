package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.read.format.UsageReport;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.read.search.TextSearch;
import dev.turnlog.read.search.ThreadIndex;
import dev.turnlog.support.Json;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.NotFoundResponse;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The HTTP routes. {@code openapi.json} describes them. */
final class Api {
    private static final int MAX_PAGE = 200;
    private static final Set<String> IMAGE_TYPES = Set.of("image/png", "image/jpeg", "image/gif", "image/webp");

    /** Long enough to ride out a burst of short answers, and too short for waiting requests to use up Jetty's threads. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    private final HistoryCache cache;
    private final Capacity capacity;

    private interface Route {
        void answer(Context context, Capacity.Place place) throws IOException;
    }

    private interface Reading {
        void from(StoredConversation conversation) throws IOException;
    }

    Api(HistoryCache cache, Capacity capacity) {
        this.cache = cache;
        this.capacity = capacity;
    }

    Map<String, Handler> routes() {
        return Map.of(
                "/api/threads", bounded(this::threads),
                "/api/threads/{id}", bounded(this::thread),
                "/api/threads/{id}/messages", bounded(this::messages),
                "/api/threads/{id}/payload", bounded(this::payload),
                "/api/threads/{id}/images/{sha256}", bounded(this::image),
                "/api/search", bounded(this::search),
                "/api/usage", bounded(this::usage));
    }

    /** A route writes its answer before it returns, so its place is held for as long as its memory is. */
    private Handler bounded(Route route) {
        return context -> {
            try (Capacity.Place place = capacity.enter(PATIENCE)) {
                route.answer(context, place);
            }
        };
    }

    private void threads(Context context, Capacity.Place place) throws IOException {
        cache.threads().page(filter(context), context.queryParam("before"), limit(context, 50), (rows, older) -> {
            rows.forEach(row -> place.admit(row.thread()));
            JsonObjects.write(jsonBody(context), JsonFormat.Variant.EXPORT, (format, json) -> {
                json.writeArrayFieldStart("threads");
                for (ThreadIndex.Row row : rows) {
                    HistoryThread thread = row.thread().load();
                    format.thread(thread, thread.messageCount(), true);
                }
                json.writeEndArray();
                json.writeStringField("older", older);
            });
            return true;
        });
    }

    private void thread(Context context, Capacity.Place place) {
        View view = view(context);
        read(context, place, conversation -> {
            HistoryThread thread = place.admit(conversation.head()).load();
            var format = new JsonFormat(jsonBody(context));
            format.line(json -> format.thread(thread, conversation.count(view), true));
        });
    }

    private void messages(Context context, Capacity.Place place) {
        View view = view(context);
        int limit = limit(context, 24);
        read(context, place, conversation -> {
            StoredConversation.ItemPage page = conversation.items(
                    view, context.queryParam("before"), limit, "true".equals(context.queryParam("notes")));
            JsonObjects.Fields messages = JsonObjects.messages(page.items(), place);
            JsonObjects.write(jsonBody(context), new CutPayloads(view), (format, json) -> {
                messages.write(format, json);
                json.writeStringField("older", page.older());
                json.writeNumberField("total", conversation.count(view));
            });
        });
    }

    private void payload(Context context, Capacity.Place place) {
        View view = view(context);
        String address = required(context, "part");
        String field = required(context, "field");
        if (!address.matches("\\d{1,9}(\\.\\d{1,9})?") || !field.matches("input|output")) {
            throw new BadRequestResponse("part is like 3 or 3.1, and field is input or output");
        }
        read(context, place, conversation -> {
            String text = conversation
                    .messageItem(view, required(context, "message"))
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

    private void image(Context context, Capacity.Place place) {
        String type = requireNonNullElse(context.queryParam("type"), "");
        read(context, place, conversation -> {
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

    private void search(Context context, Capacity.Place place) throws IOException {
        ObjectNode body = Json.object().put("indexed", cache.isIndexed());
        body.putArray("hits")
                .addAll(cache.search(required(context, "q"), limit(context, 20)).stream()
                        .map(TextSearch.Hit::json)
                        .toList());
        send(context, body);
    }

    private void usage(Context context, Capacity.Place place) throws IOException {
        UsageReport.By by = requireNonNullElse(choice(context, "by", UsageReport.By.class), UsageReport.By.DAY);
        var report = new UsageReport(by);
        cache.threads()
                .forEach(
                        filter(context),
                        thread -> report.add(place.admit(thread).load()));
        ObjectNode body = Json.object().put("by", JsonFormat.name(by));
        body.putArray("rows").addAll(report.json());
        send(context, body);
    }

    private void read(Context context, Capacity.Place place, Reading reading) {
        Optional<Boolean> found = cache.read(context.pathParam("id"), conversation -> {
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

    private static ThreadFilter filter(Context context) {
        Function<String, @Nullable Instant> time = name -> Optional.ofNullable(context.queryParam(name))
                .map(ThreadFilter::time)
                .orElse(null);
        return new ThreadFilter(
                choice(context, "status", ThreadStatus.class),
                context.queryParam("host"),
                context.queryParam("folder"),
                context.queryParam("model"),
                time.apply("since"),
                time.apply("until"));
    }

    private static View view(Context context) {
        return requireNonNullElse(choice(context, "view", View.class), View.CANONICAL);
    }

    private static <E extends Enum<E>> @Nullable E choice(Context context, String name, Class<E> type) {
        String given = context.queryParam(name);
        List<String> names = EnumSet.allOf(type).stream().map(JsonFormat::name).toList();
        if (given != null && !names.contains(given)) {
            throw new BadRequestResponse(name + " is one of " + String.join(", ", names));
        }
        return given == null ? null : type.getEnumConstants()[names.indexOf(given)];
    }

    private static int limit(Context context, int standard) {
        String given = requireNonNullElse(context.queryParam("limit"), Integer.toString(standard));
        if (!given.matches("[1-9]\\d{0,2}") || Integer.parseInt(given) > MAX_PAGE) {
            throw new BadRequestResponse("limit is from 1 to " + MAX_PAGE);
        }
        return Integer.parseInt(given);
    }

    private static String required(Context context, String name) {
        return Optional.ofNullable(context.queryParam(name))
                .orElseThrow(() -> new BadRequestResponse(name + " is missing"));
    }

    static void send(Context context, JsonNode body) {
        new JsonFormat(jsonBody(context)).line(body);
    }

    private static OutputStream jsonBody(Context context) {
        try {
            return context.contentType("application/json").res().getOutputStream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
