package dev.turnlog.server;

import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.RowFilter;
import dev.turnlog.read.format.RowPlace;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.read.format.TimeWindow;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Json;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Answers with a page of turns or calls, newest first. */
final class RowsRoute {
    private static final List<String> PARAMETERS = Stream.concat(
                    Stream.of(
                            "status",
                            "tool",
                            "file",
                            "from",
                            "to",
                            "inherited",
                            "thread",
                            "threadStatus",
                            "limit",
                            "before"),
                    Parameters.THREAD_FILTERS.stream())
            .toList();

    private final Table<?> table;

    RowsRoute(Table<?> table) {
        this.table = table;
    }

    /** Rows are written one at a time, and the largest fits in a place. */
    void answer(Context context, ScopedHistory history, Capacity.Place unused) throws IOException {
        Parameters.allowOnly(context, PARAMETERS);
        RowFilter filter = filter(context);
        ThreadFilter threads = Parameters.filter(context, "threadStatus", history);
        int limit = Parameters.limit(context, 50);
        String before = context.queryParam("before");
        Parameters.requireTable(history, table);
        if (!filter.ofCall().isEmpty()) {
            Parameters.requireTable(history, Table.CALLS);
        }
        List<RowPlace> places =
                history.newestRows(table, filter, threads, before == null ? null : RowPlace.parse(before), limit + 1);
        JsonObjects.write(Api.jsonBody(context), JsonFormat.Variant.EXPORT, (format, json) -> {
            json.writeArrayFieldStart(table.name());
            for (RowPlace place : places.subList(0, Math.min(limit, places.size()))) {
                Optional<TableRow> row = history.read(
                                place.threadId(), conversation -> conversation.row(table, place.keyInThread()))
                        .flatMap(found -> found);
                if (row.isPresent()) {
                    Json.write(RowCodec.columns(row.get()), json);
                }
            }
            json.writeEndArray();
            json.writeStringField(
                    "older", places.size() > limit ? places.get(limit - 1).cursor() : null);
        });
    }

    private RowFilter filter(Context context) {
        return new RowFilter(
                context.queryParam("thread"),
                Parameters.oneOf(context, "status", RowFilter.statusesOf(table)),
                context.queryParam("tool"),
                context.queryParam("file"),
                new TimeWindow(Parameters.time(context, "from"), Parameters.time(context, "to")),
                "true".equals(Parameters.oneOf(context, "inherited", List.of("true", "false"))));
    }
}
