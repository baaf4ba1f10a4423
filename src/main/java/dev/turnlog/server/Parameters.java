package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.ThreadFilter;
import dev.turnlog.records.json.RowCodec;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.ConflictResponse;
import io.javalin.http.Context;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a request's query parameters. A wrong one is a 400 that names it. */
final class Parameters {
    /** The parameters that choose threads, but for their status, whose name differs between routes. */
    static final List<String> THREAD_FILTERS =
            List.of("host", "folder", "model", "since", "until", "repository", "branch", "kind");

    private static final int MAX_PAGE = 200;

    private Parameters() {}

    static ThreadFilter filter(Context context, String statusName, ScopedHistory history) {
        var filter = new ThreadFilter(
                choice(context, statusName, ThreadStatus.class),
                context.queryParam("host"),
                context.queryParam("folder"),
                context.queryParam("model"),
                time(context, "since"),
                time(context, "until"),
                context.queryParam("repository"),
                context.queryParam("branch"),
                choice(context, "kind", ThreadKind.class));
        if (filter.needsRows()) {
            requireTable(history, Table.THREADS);
        }
        return filter;
    }

    static View view(Context context) {
        return requireNonNullElse(choice(context, "view", View.class), View.CANONICAL);
    }

    static <E extends Enum<E>> @Nullable E choice(Context context, String name, Class<E> type) {
        List<String> names = EnumSet.allOf(type).stream().map(JsonFormat::name).toList();
        String given = oneOf(context, name, names);
        return given == null ? null : type.getEnumConstants()[names.indexOf(given)];
    }

    static @Nullable String oneOf(Context context, String name, List<String> values) {
        String given = context.queryParam(name);
        if (given != null && !values.contains(given)) {
            throw new BadRequestResponse(name + " is one of " + String.join(", ", values));
        }
        return given;
    }

    static int limit(Context context, int standard) {
        String given = requireNonNullElse(context.queryParam("limit"), Integer.toString(standard));
        if (!given.matches("[1-9]\\d{0,2}") || Integer.parseInt(given) > MAX_PAGE) {
            throw new BadRequestResponse("limit is from 1 to " + MAX_PAGE);
        }
        return Integer.parseInt(given);
    }

    static String required(Context context, String name) {
        return Optional.ofNullable(context.queryParam(name))
                .orElseThrow(() -> new BadRequestResponse(name + " is missing"));
    }

    static @Nullable Instant time(Context context, String name) {
        String given = context.queryParam(name);
        try {
            return given == null ? null : ThreadFilter.time(given);
        } catch (IllegalArgumentException e) {
            throw new BadRequestResponse(name + ": " + e.getMessage());
        }
    }

    /** Refuses any other parameter, since a misspelt filter would give a wrong answer that looks right. */
    static void allowOnly(Context context, List<String> known) {
        for (String name : context.queryParamMap().keySet()) {
            if (!known.contains(name)) {
                throw new BadRequestResponse(
                        "there is no parameter " + name + "; this route takes " + String.join(", ", known));
            }
        }
    }

    static void requireTable(ScopedHistory history, Table<?> table) {
        if (!history.hasTable(table)) {
            throw new ConflictResponse(RowCodec.whyUnreadable(table));
        }
    }
}
