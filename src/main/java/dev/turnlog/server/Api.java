package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePage;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.read.format.UsageReport;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.read.search.TextSearch;
import dev.turnlog.read.search.ThreadIndex;
import dev.turnlog.support.Json;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.NotFoundResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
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

    private final HistoryCache cache;

    Api(HistoryCache cache) {
        this.cache = cache;
    }

    Map<String, Handler> routes() {
        return Map.of(
                "/api/threads", this::threads,
                "/api/threads/{id}", this::thread,
                "/api/threads/{id}/messages", this::messages,
                "/api/threads/{id}/payload", this::payload,
                "/api/threads/{id}/images/{sha256}", this::image,
                "/api/search", this::search,
                "/api/usage", this::usage);
    }

    private void threads(Context context) throws IOException {
        ThreadIndex.ThreadListing page =
                cache.threads().page(filter(context), context.queryParam("before"), limit(context, 50));

        sendBytes(context, JsonObjects.of(JsonFormat.Variant.EXPORT, (format, json) -> {
            json.writeArrayFieldStart("threads");
            for (HistoryThread thread : page.threads()) {
                format.thread(thread, thread.messageCount(), true);
            }
            json.writeEndArray();
            json.writeStringField("older", page.older());
        }));
    }

    private void thread(Context context) {
        View view = view(context);
        var out = new ByteArrayOutputStream();
        sendBytes(context, read(context, conversation -> {
            var format = new JsonFormat(out);
            format.line(json -> format.thread(conversation.thread(), conversation.count(view), true));
            return out.toByteArray();
        }));
    }

    private void messages(Context context) {
        View view = view(context);
        int limit = limit(context, 24);

        sendBytes(
                context,
                read(
                        context,
                        conversation -> JsonObjects.of(new CutPayloads(view), (format, json) -> {
                            MessagePage page = conversation.page(
                                    view,
                                    context.queryParam("before"),
                                    limit,
                                    "true".equals(context.queryParam("notes")));
                            format.entries("messages", page.entries());
                            json.writeStringField("older", page.older());
                            json.writeNumberField("total", conversation.count(view));
                        })));
    }

    private void payload(Context context) {
        View view = view(context);
        String address = required(context, "part");
        String field = required(context, "field");
        if (!address.matches("\\d{1,9}(\\.\\d{1,9})?") || !field.matches("input|output")) {
            throw new BadRequestResponse("part is like 3 or 3.1, and field is input or output");
        }
        String text = read(
                        context,
                        conversation -> conversation
                                .message(view, required(context, "message"))
                                .flatMap(message -> tool(message.parts(), address))
                                .map(tool -> field.equals("input") ? tool.input() : tool.output()))
                .orElseThrow(() -> new NotFoundResponse("no such tool " + field));
        download(context, "text/plain; charset=utf-8", text.getBytes(UTF_8));
    }

    private static Optional<MessagePart.ToolPart> tool(List<? extends MessagePart> parts, String address) {
        int dot = address.indexOf('.');
        int index = Integer.parseInt(dot < 0 ? address : address.substring(0, dot));
        if (index >= parts.size() || !(parts.get(index) instanceof MessagePart.ToolPart tool)) {
            return Optional.empty();
        }
        return dot < 0 ? Optional.of(tool) : tool(tool.children(), address.substring(dot + 1));
    }

    private void image(Context context) {
        byte[] bytes = read(context, conversation -> conversation.image(context.pathParam("sha256")))
                .orElseThrow(() -> new NotFoundResponse("no such image"));
        String type = requireNonNullElse(context.queryParam("type"), "");
        download(context, IMAGE_TYPES.contains(type) ? type : "application/octet-stream", bytes);
    }

    /** Sends stored bytes as a download, so that a browser never runs them as a web page, whatever they hold. */
    private static void download(Context context, String type, byte[] bytes) {
        context.header("Content-Security-Policy", "default-src 'none'; sandbox")
                .header("Content-Disposition", "attachment")
                .contentType(type)
                .result(bytes);
    }

    private void search(Context context) throws IOException {
        ObjectNode body = Json.object().put("indexed", cache.isIndexed());
        body.putArray("hits")
                .addAll(cache.search(required(context, "q"), limit(context, 20)).stream()
                        .map(TextSearch.Hit::json)
                        .toList());
        send(context, body);
    }

    private void usage(Context context) throws IOException {
        UsageReport.By by = requireNonNullElse(choice(context, "by", UsageReport.By.class), UsageReport.By.DAY);
        var report = new UsageReport(by);
        cache.threads().forEach(filter(context), report::add);
        ObjectNode body = Json.object().put("by", JsonFormat.name(by));
        body.putArray("rows").addAll(report.json());
        send(context, body);
    }

    private <T> T read(Context context, Function<Conversation, T> reading) {
        return cache.read(context.pathParam("id"), reading).orElseThrow(() -> new NotFoundResponse("no such thread"));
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
        sendBytes(context, Json.text(body).getBytes(UTF_8));
    }

    private static void sendBytes(Context context, byte[] body) {
        context.contentType("application/json").result(body);
    }
}
