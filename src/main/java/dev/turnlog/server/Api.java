package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.mcp.HttpTools;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.query.AddressedPart;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.search.FacetCounts;
import dev.turnlog.read.search.Hit;
import dev.turnlog.read.search.HitPage;
import dev.turnlog.read.search.MatchingRows;
import dev.turnlog.read.search.SearchQuery;
import dev.turnlog.read.search.ThreadIndex;
import dev.turnlog.read.usage.UsageFormat;
import dev.turnlog.read.usage.UsageQuery;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Block;
import dev.turnlog.transcript.Display;
import dev.turnlog.transcript.Formats;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/** The HTTP routes. {@code openapi.json} describes them. */
final class Api {

    private static final Set<String> IMAGE_TYPES = Set.of("image/png", "image/jpeg", "image/gif", "image/webp");

    /** Long enough to ride out a burst of short answers, and too short for waiting requests to use up Jetty's threads. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    private final Capacity capacity;
    private final Prices prices;
    private final HttpTools tools;

    private interface Answer {
        void write(Context context, ScopedHistory history, Capacity.Place place) throws IOException;
    }

    Api(Capacity capacity, Prices prices) {
        this.capacity = capacity;
        this.prices = prices;
        this.tools = new HttpTools(WebServer.REQUEST_BYTES, prices);
    }

    Map<String, Route> routes() {
        return Map.ofEntries(
                Map.entry("/api/threads", bounded(this::threads)),
                Map.entry("/api/threads/{id}", bounded(this::thread)),
                Map.entry("/api/threads/{id}/messages", bounded(this::messages)),
                Map.entry("/api/threads/{id}/outline", bounded(this::outline)),
                Map.entry("/api/threads/{id}/payload", bounded(this::payload)),
                Map.entry("/api/threads/{id}/images/{sha256}", bounded(this::image)),
                Map.entry("/api/turns", rows(Table.TURNS)),
                Map.entry("/api/calls", rows(Table.CALLS)),
                Map.entry("/api/search", bounded(this::search)),
                Map.entry("/api/facets", bounded(this::facets)),
                Map.entry("/api/usage", bounded(this::usage)),
                Map.entry(HttpTools.PATH, bounded(this::tools)));
    }

    /** A route writes its answer before it returns, so its place is held for as long as its memory is. */
    private Route bounded(Answer answer) {
        return new Route.History((context, history) -> {
            try (Capacity.Place place = capacity.enter(PATIENCE)) {
                answer.write(context, history, place);
            }
        });
    }

    /** A page of turns or calls, whose texts are cut, fits in a place. */
    private Route rows(Table<?> table) {
        return bounded((context, history, place) -> {
            Arguments given = Parameters.of(context);
            int limit = given.limit(50, Parameters.MAX_PAGE);
            RowFilter filter = RowFilter.of(table, given);
            ThreadFilter of = given.threads("threadStatus");
            RowPlace last = given.parsed("before", RowPlace::parse);
            MatchingRows matching = history.rows(history.indexes(), table, filter, of);
            List<TableRow> rows = history.newest(matching, last, limit + 1);
            ObjectNode body = Json.object().put("total", matching.count());
            body.putArray(table.name())
                    .addAll(rows.stream().limit(limit).map(RowCodec::columns).toList());
            send(
                    context,
                    body.put(
                            "older",
                            rows.size() > limit
                                    ? RowPlace.of(rows.get(limit - 1), filter.byEnd())
                                            .cursor()
                                    : null));
        });
    }

    private void threads(Context context, ScopedHistory history, Capacity.Place place) throws IOException {
        ThreadFilter filter = history.checked(Parameters.of(context).threads("status"));
        int total = history.count(filter);
        history.page(
                history.indexes(),
                filter,
                context.queryParam("before"),
                Parameters.of(context).limit(50, Parameters.MAX_PAGE),
                (rows, older) -> {
                    rows.forEach(row -> place.admit(row.listed()));
                    JsonObjects.write(jsonBody(context), JsonFormat.Variant.EXPORT, (format, json) -> {
                        json.writeArrayFieldStart("threads");
                        for (ThreadIndex.Row row : rows) {
                            ListedThread listed = row.listed().load();
                            format.thread(listed, listed.thread().messageCount(), true);
                        }
                        json.writeEndArray();
                        json.writeStringField("older", older);
                        json.writeNumberField("total", total);
                    });
                    return true;
                });
    }

    private void thread(Context context, ScopedHistory history, Capacity.Place place) {
        View view = Parameters.of(context).view();
        read(context, history, place, conversation -> {
            HistoryThread thread = place.admit(conversation.head()).load();
            var format = new JsonFormat(jsonBody(context)).within(conversation);
            format.line(json -> format.thread(thread, conversation.count(view), true));
        });
    }

    private void messages(Context context, ScopedHistory history, Capacity.Place place) {
        View view = Parameters.of(context).view();
        int limit = Parameters.of(context).limit(24, Parameters.MAX_PAGE);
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

    private void outline(Context context, ScopedHistory history, Capacity.Place place) {
        List<String> turns = context.queryParams("turn");
        read(
                context,
                history,
                place,
                conversation -> JsonObjects.write(
                        jsonBody(context),
                        JsonFormat.Variant.EXPORT,
                        (format, json) -> new ThreadOutline(history, conversation, prices).write(turns, json)));
    }

    private void payload(Context context, ScopedHistory history, Capacity.Place place) {
        View view = Parameters.of(context).view();
        String address = AddressedPart.checked(Parameters.of(context).required("part"));
        String field = Parameters.of(context).required("field");
        if (!field.matches("input|output")) {
            throw new BadRequestResponse("field is input or output");
        }
        boolean asBlocks = Parameters.of(context).flag("blocks");
        read(context, history, place, conversation -> {
            MessagePart.ToolPart call = conversation
                    .messageItem(view, Parameters.of(context).required("message"))
                    .flatMap(item ->
                            AddressedPart.find(place.admit(item.entry()).load().parts(), address))
                    .map(part -> part instanceof MessagePart.ToolPart tool ? tool : null)
                    .filter(tool -> field.equals("input") || tool.output() != null)
                    .orElseThrow(() -> new NotFoundResponse("no such tool " + field));
            String text = field.equals("input") ? call.input() : requireNonNull(call.output());
            if (asBlocks) {
                Display display = Formats.displayOf(call.name());
                List<Block> blocks =
                        field.equals("input") ? display.input(call.name(), text) : display.output(call.name(), text);
                new JsonFormat(jsonBody(context)).object(json -> CutPayloads.writeBlocks("blocks", blocks, json));
                return;
            }
            // The buffer keeps the encoder from copying the whole text.
            var out = new BufferedWriter(new OutputStreamWriter(download(context, "text/plain; charset=utf-8"), UTF_8));
            out.write(text);
            out.close();
        });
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
        Arguments given = Parameters.of(context);
        // Read first, so that true means that the hits are complete.
        ObjectNode body = Json.object().put("indexed", history.isIndexed());
        HitPage page = history.search(SearchQuery.of(given.required("q"), given, given.limit(20, Parameters.MAX_PAGE)));
        body.putArray("hits").addAll(page.hits().stream().map(Hit::json).toList());
        send(context, body.put("total", page.total()).put("next", page.next()));
    }

    private void facets(Context context, ScopedHistory history, Capacity.Place place) throws IOException {
        Arguments given = Parameters.of(context);
        FacetCounts counts = history.indexes().threads().facets(history.checked(given.threads("status")));
        send(context, counts.json(given.limit(Parameters.MAX_PAGE, Parameters.MAX_PAGE)));
    }

    private void usage(Context context, ScopedHistory history, Capacity.Place place) throws IOException {
        Arguments given = Parameters.of(context);
        UsageQuery query = UsageQuery.parse(
                        context.queryParams("by"), given.text("from"), given.text("to"), given.text("timezone"))
                .spentOn(given.text("spentOn"));
        var format = new UsageFormat(history.usage(query, prices, given.threads("status"), place::admit));
        ObjectNode body = format.summary();
        format.jsonWithIds().forEach(body.putArray("rows")::add);
        send(context, body);
    }

    private void tools(Context context, ScopedHistory history, Capacity.Place place) throws IOException {
        tools.answer(context.req(), context.res(), history, place::admit);
    }

    private void read(
            Context context, ScopedHistory history, Capacity.Place place, IOConsumer<StoredConversation> reading) {
        Optional<Boolean> found = history.read(context.pathParam("id"), conversation -> {
            place.holdIndex(conversation.indexBytes());
            Uncheck.run(() -> reading.accept(conversation));
            return true;
        });
        if (found.isEmpty()) {
            throw new NotFoundResponse("no such thread");
        }
    }

    static void send(Context context, JsonNode body) {
        new JsonFormat(jsonBody(context)).line(body);
    }

    private static OutputStream jsonBody(Context context) {
        return Uncheck.get(() -> context.contentType("application/json").res().getOutputStream());
    }
}
